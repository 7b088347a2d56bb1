// The text of a share link: `share=1.` and then an archive's JSON, as gzip in base64url. The 1 is this encoding's version.

const VERSION = "1";
/** The limit on what a link unpacks to. */
const MOST_MEGABYTES = 8;
/** Some browsers refuse an address that is much longer. */
const MOST_CHARACTERS = 500_000;
const TOO_MUCH = "this is too much for a link. Save the files, and send those instead.";

/** The part of an address after its `#`. @param {unknown} archive */
export async function encode(archive) {
  const json = new Blob([JSON.stringify(archive)]);
  const zipped = await new Response(json.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const text = new Uint8Array(zipped).toBase64({ alphabet: "base64url", omitPadding: true });
  if (json.size > MOST_MEGABYTES << 20 || text.length > MOST_CHARACTERS) throw new Error(TOO_MUCH);
  return `share=${VERSION}.${text}`;
}

/**
 * The archive in a link. It fails with a clause that says what is wrong with the link.
 * @param {string} link It may have been wrapped over several lines, and may have punctuation after it.
 * @returns {Promise<unknown>}
 */
export async function decode(link) {
  const [whole, version, text] = /share=(?:(\d+)\.([\w-]*))?/.exec(link.replaceAll(/\s/g, "")) ?? [];
  if (!whole) throw new Error("it is not one that this page made, as it has no `#share=`.");
  if (version && version !== VERSION) throw new Error("it is from a newer tabletune.");
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, stream) {
      size += chunk.length;
      if (size > MOST_MEGABYTES << 20) stream.error();
      else stream.enqueue(chunk);
    },
  });
  try {
    const zipped = new Blob([Uint8Array.fromBase64(text, { alphabet: "base64url" })]).stream();
    return await new Response(zipped.pipeThrough(new DecompressionStream("gzip")).pipeThrough(limit)).json();
  } catch {
    throw new Error(
      size > MOST_MEGABYTES << 20
        ? `it unpacks to more than the limit of ${MOST_MEGABYTES} MB.`
        : "it is cut short or damaged. Some programs shorten long links, so ask for it again, in a text file.",
    );
  }
}
