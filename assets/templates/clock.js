// Flight time. While a video plays it sets the pace, so the map never runs ahead of a slow decoder.

const MOST_DRIFT = 0.15; // s that a second video may be off before it is put back in step

class Clock {
  static lastSpeed = 1; // the next episode plays at it too

  /** `onChange` is called whenever the time moves, or playing starts or stops. */
  constructor(duration, videos, onChange) {
    Object.assign(this, { duration, videos, onChange, time: 0, playing: false, frame: 0 });
    this.setSpeed(Clock.lastSpeed);
    for (const video of videos) video.addEventListener("loadedmetadata", () => this.seek(this.time));
  }

  seek(time) {
    this.time = Math.max(0, Math.min(time, this.duration));
    for (const video of this.loaded()) this.place(video);
    this.onChange();
  }

  setSpeed(speed) {
    this.speed = Clock.lastSpeed = speed;
    for (const video of this.videos) video.playbackRate = video.defaultPlaybackRate = speed;
  }

  toggle() {
    if (this.playing) return this.pause();
    this.playing = true;
    this.lastTick = performance.now();
    this.frame = requestAnimationFrame(() => this.tick());
    this.seek(this.time < this.duration ? this.time : 0);
  }

  pause() {
    this.playing = false;
    cancelAnimationFrame(this.frame);
    this.seek(this.time);
  }

  /** Stop for good, and let go of the files. */
  close() {
    this.playing = false;
    cancelAnimationFrame(this.frame);
    this.videos.forEach(release);
  }

  loaded() {
    return this.videos.filter((video) => video.readyState >= video.HAVE_METADATA && !video.error);
  }

  place(video) {
    // A millisecond late, since a frame's own time can round to the frame before it.
    video.currentTime = Math.min(this.time + 0.001, video.duration);
    // Playing an ended video would rewind it. A play() cut short by the next seek or pause is no fault.
    if (this.playing && this.time + 0.001 < video.duration) video.play().catch(() => {});
    else video.pause();
  }

  tick() {
    const now = performance.now();
    const [leader, ...others] = this.loaded().filter((video) => !video.paused).sort((a, b) => b.duration - a.duration);
    this.time = leader ? leader.currentTime : this.time + (this.speed * (now - this.lastTick)) / 1000;
    this.lastTick = now;
    if (this.time >= this.duration) return this.pause();
    for (const video of others) {
      if (!video.seeking && Math.abs(video.currentTime - this.time) > MOST_DRIFT * Math.max(1, this.speed)) this.place(video);
    }
    this.frame = requestAnimationFrame(() => this.tick());
    this.onChange();
  }
}
