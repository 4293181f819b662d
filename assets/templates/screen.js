// A flight's video, or in its place the reason why there is none.

/** Only the camera panes show: the page has a map and captions of its own. `onFault(why, isFile)` hears why it cannot play. */
function videoScreen(address, onClick, onFault) {
  const { width, height, crop } = DATA.frame;
  const style = `width: ${(100 * width) / crop.width}%; height: ${(100 * height) / crop.height}%;`
    + `left: ${(-100 * crop.left) / crop.width}%; top: ${(-100 * crop.top) / crop.height}%`;
  const video = html("video", { src: address, preload: "auto", playsinline: "", style });
  video.muted = true;
  video.onerror = () =>
    onFault(`The video cannot be played: ${decodeURIComponent(address)} is missing or damaged, or this browser has no H.264.`, true);
  // Of what a server sends only whole, as Python's does, a browser can seek in at most the part that has arrived.
  // So the page plays a copy of its own.
  video.onloadedmetadata = async () => {
    if (video.seekable.length && video.seekable.end(video.seekable.length - 1) > video.duration - 0.05) return;
    const copy = video.src.startsWith("http") && (await fetch(address).then((reply) => reply.ok && reply.blob()).catch(() => null));
    if (!video.hasAttribute("src")) return; // the episode was closed meanwhile
    if (copy) {
      video.src = URL.createObjectURL(copy);
      return;
    }
    release(video);
    onFault("The video is hidden, since this browser cannot seek in it. Open the page from disk, or from a server that sends byte ranges.", false);
  };
  return { video, element: html("div", { class: "screen", style: `aspect-ratio: ${crop.width} / ${crop.height}`, onclick: onClick }, video) };
}

/** Let go of its file. */
function release(video) {
  if (video.src.startsWith("blob:")) URL.revokeObjectURL(video.src);
  video.removeAttribute("src");
  video.load();
}
