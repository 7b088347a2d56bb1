// What an agent that learns has to show: its learning curve as that rises, and then the strategy guide.

import { byId, patch, prose } from "../dom.js";
import { news, run, stale } from "../run.js";
import { Line } from "../server.js";
import { asked } from "../store/store.js";

const [line, curve, guide, status] = [new Line(), byId("curve"), byId("guide"), byId("guide-status")];
/** The bases that the curve and the guide in view belong to. @type {(number | null)[]} */
let [curveOf, guideOf] = [null, null];

stale.listen(() => {
  line.hangUp();
  if (run.base === null) byId("learning").hidden = curve.hidden = true;
});

news.listen(({ cautions, curve: markup, figures, done }) => {
  const { base, baseName } = run;
  if (cautions) {
    byId("learning").hidden = base === null;
    byId("guide-for").textContent = baseName
      ? `It is for “${baseName}”, and not for the settings as they are now.`
      : "";
    curve.hidden ||= base !== curveOf;
    if (base === guideOf) return;
    guideOf = null;
    guide.replaceChildren();
    status.textContent = "It comes when the figures are done.";
  }
  if (markup) {
    [curveOf, curve.hidden] = [base, false];
    patch(curve, markup);
  }
  // The guide has the whole curve, further down.
  if (figures && !figures.standsIn) curve.hidden = true;
  if (done && base !== null && base !== guideOf) write();
});

function write() {
  const { base } = run;
  status.textContent = "It is being written, which can take a minute or two…";
  line.ask({ question: "guide", work: asked() }, ({ answer, error }) => {
    if (error) status.replaceChildren(...prose(error.text));
    if (answer === undefined) return;
    [guideOf, status.textContent] = [base, ""];
    patch(guide, answer);
  });
}
