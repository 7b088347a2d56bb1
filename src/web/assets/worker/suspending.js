// The core's bindings use JavaScript Promise Integration. In a browser that lacks it, these stand-ins let the core load.
// It is then told never to pause.

export const CAN_PAUSE = "Suspending" in WebAssembly;

if (!CAN_PAUSE)
  Object.assign(WebAssembly, {
    /** @param {Function} imported */
    Suspending: function (imported) {
      return imported;
    },
    promising:
      (/** @type {Function} */ exported) =>
      async (/** @type {unknown[]} */ ...given) =>
        exported(...given),
  });
