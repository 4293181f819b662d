"""Runs against a stand-in chat API: what is sent, what counts against the model, and what it all costs."""

import base64
import io
import json
import time
from contextlib import closing

import pytest
from PIL import Image

from flyproof.agents.registry import chat_settings
from flyproof.agents.vlm.prompt import load_prompt
from flyproof.cli.main import main
from flyproof.core.errors import InputError
from flyproof.runners import evaluate
from tests.agents.vlm.standin import Raw, StandIn, error, question, say, two_turns

KEY = "sk-test-4f9a7c21d8e3b6059a1c"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("flyproof.agents.vlm.chat.FIRST_PAUSE", 0.01)
    with closing(StandIn()) as made:
        yield made


@pytest.fixture
def fly(server, tmp_path):
    def fly(out="run", query="", **options):
        source = {} if "again" in options else {"scenario": "navigate", "episodes": 2, "split": "val"}
        return evaluate(server.url + query, out=tmp_path / out, **{"video": "none", "workers": 0} | source | options)

    return fly


def flights(run):
    return [(run.record(result.id).path / "trajectory.csv").read_bytes() for result in run.results]


def command(capsys, *words):
    with pytest.raises(SystemExit) as stop:
        main([*map(str, words), "--video", "none"])
    output = capsys.readouterr()
    return stop.value.code, output.out, output.err


def test_each_question_is_asked_once_and_kept_with_its_picture(server, fly, caplog):
    run = fly()
    assert [result.ending for result in run.results] == ["stopped"] * 2
    assert (server.replied, set(server.paths), set(server.keys)) == (6, {"/v1/chat/completions"}, {f"Bearer {KEY}"})
    last, result = server.requests[2], run.results[0]
    assert [message["role"] for message in last["messages"]] == ["system", *["user", "assistant"] * 2, "user"]
    assert (last["model"], last["temperature"], last["response_format"]["type"]) == ("stand-in", 0, "json_schema")
    assert result.instruction in question(last)
    sent = base64.b64decode(last["messages"][-1]["content"][0]["image_url"]["url"].partition(",")[2])
    assert Image.open(io.BytesIO(sent)).size == (512, 384)
    folder = run.record(result.id).path
    rows = [json.loads(line) for line in (folder / "exchanges.jsonl").read_text().splitlines()]
    assert [row["point"] for row in rows] == [[0.4, 0.5], [0.4, 0.5], None]
    assert (folder / rows[2]["image"]).read_bytes() == sent
    assert [result.execution[name] for name in ("model_calls", "prompt_tokens", "reply_tokens")] == [3, 300, 30]
    assert (run.info.agent.label, run.info.agent.training) == ("stand-in", "zero-shot")
    assert "For 2 episodes, expect about" in caplog.messages[0]
    assert "made 6 calls to the model, with 600 prompt and 60 reply tokens" in caplog.messages[-1]
    assert load_prompt(run.path / "prompt.yaml") == load_prompt(None)


def test_a_prompt_file_changes_the_question_and_is_part_of_the_policy(server, fly, tmp_path):
    (file := tmp_path / "mine.yaml").write_text(
        'system: ""\nuser: "$$ {x} $instruction"\nhistory: 2\nhistory_images: 1\nimage_size: [64, 64]\nschema: no'
    )
    fly(query=f"&prompt={file}", instruction="Go to {target} for $time", episodes=1)
    last = server.requests[-1]
    assert [isinstance(message["content"], list) for message in last["messages"]] == [False, False, True, False, True]
    assert question(last).startswith("$ {x} Go to ") and question(last).endswith(" for $time")
    assert "response_format" not in last
    file.write_text(file.read_text().replace("{x}", "{y}"))
    with pytest.raises(InputError, match="give another --out"):
        fly(query=f"&prompt={file}", instruction="Go to {target} for $time", episodes=1)


def test_rate_limits_and_outages_change_no_flight(server, fly):
    calm = fly("calm", deadline=0.5)
    slow = lambda request: time.sleep(0.8) or Raw(0)  # noqa: E731
    faults = [error(429, "Slow down", Retry_After=3), error(503, "Loading"), Raw(0), Raw(200, "<html>"), slow]
    server.before = [two_turns] * 4 + faults + [Raw(200, {"error": {"message": "Upstream"}}), error(500, "Oops")]
    began = time.monotonic()
    troubled = fly("troubled", deadline=0.5)
    assert not server.before and time.monotonic() - began > 3
    assert (flights(troubled), troubled.results) == (flights(calm), calm.results)


def test_a_long_rate_limit_does_not_get_its_worker_killed(server, fly, monkeypatch):
    monkeypatch.setattr("flyproof.runners.batch.process.GRACE", 2.0)
    server.before = [two_turns] * 4 + [error(429, "Slow down", Retry_After=6)]
    assert [result.ending for result in fly(workers=1, deadline=1).results] == ["stopped"] * 2


def test_measured_latency_is_the_models_own_time(server, fly, tmp_path):
    """Neither a cold call, nor a wait, nor the cache."""
    server.answer = lambda request: time.sleep(0.2) or two_turns(request)
    server.before = [lambda request: time.sleep(3) or two_turns(request), two_turns, two_turns]
    server.before += [error(429, "Slow down", Retry_After=3)]
    runs = [fly(name, f"&cache={tmp_path / 'kept'}", latency="measured", episodes=1) for name in ("one", "two")]
    latencies = [[plan["latency"] for plan in run.record(run.results[0].id).plans] for run in runs]
    assert latencies[0] == latencies[1] and all(0.2 <= each < 3 for each in latencies[0])


def test_an_outage_that_outlasts_patience_stops_the_run_with_no_verdict(server, fly, caplog):
    server.before, server.answer = [two_turns] * 4, error(503, "Down")
    run = fly(query="&patience=0.1", episodes=5)
    assert ([result.ending for result in run.results], run.summary.incomplete) == (["stopped"], True)
    assert any("The run stopped" in line and "HTTP 503: Down" in line for line in caplog.messages)


def test_a_reply_that_cannot_be_read_is_asked_for_once_more_and_then_counts(server, fly):
    server.before = ["Sure!", two_turns, two_turns, two_turns, None, "No."]
    first, second = fly().results
    assert "could not be read" in server.requests[1]["messages"][-1]["content"]
    assert (first.ending, first.execution["model_calls"]) == ("stopped", 4)
    assert (second.outcome, second.ending, second.execution["model_calls"]) == ("failed", "agent_error", 2)
    assert "could not be read, twice" in second.reason


def test_a_field_that_the_server_refuses_is_left_out(server, fly):
    def picky(request):
        refused = request.keys() & {"max_tokens", "temperature"}
        return error(400, f"Unsupported parameter: '{min(refused)}'") if refused else two_turns(request)

    server.answer = picky
    assert [result.ending for result in fly().results] == ["stopped"] * 2
    assert len(server.requests) == 8 and "response_format" in server.requests[-1]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "wants another key"),
        (error(404, "The model `stand-in` does not exist"), "does not exist"),
        (error(400, "This model takes no images"), "takes no images"),
        (error(429, "Check your plan", "insufficient_quota"), "no credit left"),
        (Raw(307, "", (("Location", "/elsewhere"),)), "HTTP 307"),
    ],
)
def test_a_refusal_is_no_score(server, fly, tmp_path, answer, said):
    server.answer = answer
    with pytest.raises(InputError, match=said) as refusal:
        fly()
    assert KEY[-10:] not in str(refusal.value) and len(server.requests) == 1 and not (tmp_path / "run").exists()


def test_the_key_is_stored_nowhere(server, fly, caplog):
    server.before = [two_turns, f"Your key is {KEY}", error(503, KEY), two_turns, two_turns]
    server.answer = error(400, f"Bad request from {KEY}")
    run = fly()
    assert run.summary.errors == 1
    assert not [path for path in run.path.rglob("*") if path.is_file() and KEY[-10:].encode() in path.read_bytes()]
    assert KEY[-10:] not in caplog.text


@pytest.mark.parametrize(
    ("url", "base", "is_sent"),
    [
        ("localhost:8000?model=m", "http://localhost:8000/v1", True),
        ("[::1]:8000/?model=m", "http://[::1]:8000/v1", True),
        ("api.example?model=m", "https://api.example/v1", True),
        ("api.example/v1beta/openai/?model=m", "https://api.example/v1beta/openai", True),
        ("gpu.example:8000?model=m", "http://gpu.example:8000/v1", False),
        ("gpu.example:8000?model=m&tls=true", "https://gpu.example:8000/v1", True),
        ("gpu.example:8000?model=m&token_env=OPENAI_API_KEY", "http://gpu.example:8000/v1", True),
    ],
)
def test_the_usual_key_never_crosses_a_network_in_the_clear(monkeypatch, url, base, is_sent):
    """Nothing is contacted."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    settings = chat_settings(f"openai://{url}")
    assert (settings.base_url, settings.key()) == (base, KEY if is_sent else None)


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("localhost:8000", "name the model"),
        (f"localhost:8000?model=m&api_key={KEY}", "api_key"),
        (f"me:{KEY}@localhost?model=m", "no password"),
        ("http://localhost:8000?model=m", "no http://"),
        ("localhost:8000?model=m&budget_calls=lots", "budget_calls"),
    ],
)
def test_a_bad_url_is_named_and_not_repeated(url, said):
    with pytest.raises(InputError, match=said) as refusal:
        chat_settings(f"openai://{url}")
    assert KEY not in str(refusal.value)


def test_an_agent_file_names_its_prompt_from_its_own_folder(tmp_path):
    (file := tmp_path / "agent.yaml").write_text("agent: openai://localhost:1?model=org/m:7b\nprompt: mine.yaml")
    settings = chat_settings(str(file))
    assert (settings.model, settings.prompt) == ("org/m:7b", tmp_path / "mine.yaml")


def test_a_budget_stops_two_workers_at_the_very_call_and_a_resume_buys_only_the_rest(server, fly, tmp_path, capsys):
    options = ["--scenario", "navigate", "--episodes", 6, "--split", "val", "--out", tmp_path / "run"]
    code, out, _ = command(capsys, "run", "--agent", f"{server.url}&budget_calls=11", *options, "--workers", 2)
    assert (code, server.replied) == (4, 11)
    assert "INCOMPLETE" in out and "0 ended in error" in out
    code, out, _ = command(capsys, "run", "--agent", server.url, *options, "--workers", 0)
    assert (code, server.replied) == (0, 18)
    assert "18 calls, 1,800 prompt and 180 reply tokens" in out
    assert flights(fly(episodes=6)) == flights(fly("whole", episodes=6))


def test_a_budget_of_tokens(server, fly):
    assert len(fly(query="&budget_tokens=400").results) == 1 and server.replied == 4
    server.counts_tokens = False
    with pytest.raises(InputError, match="counts no tokens"):
        fly("uncounted", "&budget_tokens=400")


def test_flying_it_again_is_free_and_a_new_run_asks_afresh(server, fly, tmp_path, capsys):
    first = fly()
    server.answer = say("stop")  # other weights, under the same name
    assert command(capsys, "run", "--again", first.path, "--out", tmp_path / "again", "--workers", 0)[0] == 0
    assert server.replied == 6
    assert len(list((tmp_path / "again" / "replies").iterdir())) == 6
    assert [result.execution["model_calls"] for result in fly("new").results] == [1, 1]
    assert [result.execution["model_calls"] for result in fly("named", again=first.path).results] == [1, 1]


def test_a_resume_under_another_model_is_stopped(server, fly, caplog):
    fly(query="&budget_calls=4")
    server.model = "stand-in-2"
    assert len(fly().results) == 1
    assert "now answers as 'stand-in-2'" in caplog.text


def test_a_damaged_reply_is_bought_again(server, fly):
    run = fly()
    for file in (run.path / "replies").iterdir():
        file.write_bytes(file.read_bytes()[:20])
    assert fly().results == run.results and server.replied == 12


def test_a_batch_buys_no_more_and_keeps_to_the_budget(server, fly):
    alone, bought = fly("alone"), server.replied
    together = fly("together", batch=2)
    assert (flights(together), server.replied) == (flights(alone), 2 * bought)
    stopped = fly("stopped", "&budget_calls=4", batch=2)
    assert (server.replied, stopped.summary.errors, stopped.summary.partial) == (2 * bought + 4, 0, True)
