// What a vision-language model was asked and replied, with its point on the picture that it was sent.

/** A card that follows the clock through `followers`, or false for a policy that is no chat. */
function exchangesCard({ detail, folder, label }, { paired, followers, seek }) {
  const exchanges = detail?.exchanges;
  if (!exchanges) return false;
  const times = exchanges.map(({ time }) => time);
  const shown = html("div", { class: "exchange" });
  let index = -1;
  const go = (wanted) => {
    const next = Math.min(Math.max(wanted, 0), exchanges.length - 1);
    seek(times[next]);
    show(next);
  };
  const count = html("span", { class: "muted" });
  const whole = html("details", {});

  function show(next) {
    if (next === index) return;
    index = next;
    const { time, image, prompt, reply, point, fault, prompt_tokens, reply_tokens } = exchanges[index];
    const texts = prompt.map(([role, text]) => [role, detail.texts[text]]);
    count.textContent = `${index + 1} of ${exchanges.length}, at ${time.toFixed(1)} s`;
    whole.replaceChildren(html("summary", {}, `The whole prompt, ${counted(texts.length, "message")}`),
      ...texts.flatMap(([role, text]) => [html("h3", {}, role), html("pre", {}, text)]));
    shown.replaceChildren(
      html("figure", {},
        html("img", { src: folder + encodeURIComponent(image), alt: `The picture that was sent at ${time.toFixed(1)} s` }),
        point && html("span", { class: "point", style: `left: ${100 * point[0]}%; top: ${100 * point[1]}%` })),
      html("div", {},
        html("h3", {}, "Asked"), html("pre", {}, texts.at(-1)[1]),
        html("h3", {}, "Replied"), html("pre", { class: "reply" }, reply || "(nothing)"),
        fault && html("p", { class: "notice" }, `It could not be read: ${fault}.`),
        html("p", { class: "muted" }, `${counted(prompt_tokens, "prompt token")}, ${counted(reply_tokens, "reply token")}`)));
  }

  // Two exchanges share a time when a reply was asked for again, so the one on show stays.
  followers.push((time) => {
    const latest = Math.max(indexAt(times, time), 0);
    if (times[latest] !== times[index]) show(latest);
  });
  return html("section", { class: "card exchanges" },
    html("div", { class: "heading" },
      html("b", {}, paired ? `${label}: the model` : "The model"), count,
      html("nav", {}, [["Previous call", -1], ["Next call", 1]].map(([text, step]) =>
        html("button", { class: "plain", onclick: () => go(index + step) }, text)))),
    shown, whole);
}
