"""Endpoints as they behave: they refuse options, and cut prompts and answers."""

import json
import time

import pytest

from memgit.judge.models import ModelError, TooLongError
from memgit.judge.models.endpoint import Endpoint
from tests.dream.dreamer.stand_in import ModelServer

ENGLISH = "The importer times out above five hundred rows, and Ines owns its schema.\n"
CHINESE = "备份窗口改到凌晨四点，发布需要两个人批准。\n"
RUSSIAN = "Резервное копирование перенесено на четыре часа утра.\n"
THAI = "ย้ายเวลาสำรองข้อมูลไปเป็นตีสี่และต้องมีผู้อนุมัติสองคน\n"
ALL = {"temperature", "max_tokens", "response_format"}
RENAMED = {"temperature", "max_completion_tokens", "response_format"}
MAX_TOKENS = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
TEMPERATURE = "Unsupported value: 'temperature' does not support 0 with this model."
NO_ROOM = "The maximum context length is 8192 tokens: 900 in the messages, 16000 in the completion."


def text(line, size):
    return (line * size)[:size]


def refusal(message, status=400, **fields):
    return status, json.dumps({"error": {"message": message, **fields}})


def completion(usage=None, finish_reason="stop", **fields):
    choice = {"message": {"content": "An answer."}, "finish_reason": finish_reason}
    return 200, json.dumps({"choices": [choice], "usage": usage, **fields})


def options_sent(server):
    return [request.keys() & (ALL | RENAMED) for request in server.requests]


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with ModelServer() as server:
        yield server


@pytest.fixture
def model(server):
    return Endpoint(server.url, "small")


def failure_of(model, prompt="A prompt."):
    with pytest.raises(ModelError) as raised:
        model(prompt)
    return raised.value


@pytest.mark.parametrize(
    ("refusals", "accepted"),
    [
        ([refusal(MAX_TOKENS, param="max_tokens")], RENAMED),
        ([refusal(TEMPERATURE, param="temperature")], ALL - {"temperature"}),
        ([refusal(MAX_TOKENS), refusal(TEMPERATURE)], RENAMED - {"temperature"}),
        ([refusal("Not supported.", param="response_format")], ALL - {"response_format"}),
        (
            [(422, '{"detail": [{"loc": ["temperature"], "input": {"response_format": 1}}]}')],
            ALL - {"temperature"},
        ),
        ([refusal(NO_ROOM)] * 2, ALL - {"max_tokens"}),
        ([(400, "No.")] * 2, ALL - {"max_tokens"}),
        ([(400, "No.")] * 3, {"response_format"}),
        ([(400, "No.")] * 4, ALL - {"response_format"}),
        ([(400, "No.")] * 5, set()),
    ],
)
def test_only_what_is_refused_is_given_up_and_it_is_not_sent_again(server, model, refusals, accepted):
    server.replies = [*refusals, completion(), completion()]
    assert model("One.") == model("Two.") == "An answer."
    assert options_sent(server)[len(refusals) :] == [accepted, accepted]


def test_a_refusal_that_no_option_causes_costs_none(server, model):
    server.replies = [(400, "No.")] * 6
    assert not failure_of(model).is_final
    model("Another.")
    assert options_sent(server)[6:] == [ALL]


@pytest.mark.parametrize(
    ("reply", "window"),
    [
        (
            refusal("This model's maximum context length is 8192 tokens.", code="context_length_exceeded"),
            8192,
        ),
        (refusal("the request exceeds the available context size", n_ctx=4096), 4096),
        (refusal("prompt is too long: 20000 tokens > 16000 maximum"), 16000),
        (refusal("Request too large on tokens per min: Limit 6000, Requested 17000", 429), 6000),
        (refusal("Context size has been exceeded.", 500), None),
        (refusal("Input is too long.", 200), None),
        ((413, "<html>"), None),
    ],
)
def test_a_prompt_that_is_refused_for_its_length_is_not_sent_again(server, model, reply, window):
    server.replies = [reply]
    error = failure_of(model, text(ENGLISH, 60_000))
    assert (type(error), error.is_final, len(server.requests)) == (TooLongError, False, 1)
    assert 2 * window < error.fits < 3 * window if window else error.fits is None


@pytest.mark.parametrize("line", [ENGLISH, CHINESE, RUSSIAN, THAI])
@pytest.mark.parametrize("counted", [4096, 4095, 2050, 3333])
def test_a_prompt_that_was_cut_is_noticed_in_any_script(server, model, line, counted):
    server.replies = [completion({"prompt_tokens": counted})]
    error = failure_of(model, text(line, 60_000))
    assert isinstance(error, TooLongError)
    assert "OLLAMA_CONTEXT_LENGTH" in str(error)
    assert 6_000 < len(text(line, error.fits).encode()) < 10_000


@pytest.mark.parametrize(
    "reply",
    [
        completion({"prompt_tokens": 4096}),
        completion({"prompt_tokens": 4096, "prompt_tokens_details": {"cached_tokens": 4095}}),
        completion({"prompt_tokens": 5000}, system_fingerprint="fp_ollama"),
    ],
)
def test_a_slight_cut_is_noticed_by_its_round_number(server, model, reply):
    server.replies = [reply]
    assert failure_of(model, text(ENGLISH, 20_000)).fits < 15_000


@pytest.mark.parametrize(
    ("line", "usage"),
    [
        (ENGLISH, {"prompt_tokens": 12_345}),
        (ENGLISH, {"prompt_tokens": 15_000}),
        (THAI, {"prompt_tokens": 14_321}),
        (f"| a |{' ' * 70}| {'-' * 70} |\n", {"prompt_tokens": 2_777}),
        (ENGLISH, {"prompt_tokens": 900, "prompt_tokens_details": {"cached_tokens": 13_000}}),
        (ENGLISH, {"prompt_tokens": 900, "cache_creation_input_tokens": 13_000}),
        (ENGLISH, {"prompt_tokens": 1}),
        (ENGLISH, {"prompt_tokens": 0}),
        (ENGLISH, {"prompt_tokens": None, "prompt_tokens_details": None}),
        (ENGLISH, None),
        (ENGLISH, "unknown"),
    ],
)
def test_a_thrifty_cached_or_missing_count_raises_no_alarm(server, model, line, usage):
    server.replies = [completion(usage)]
    assert model(text(line, 60_000)) == "An answer."


def test_a_count_that_silently_leaves_out_the_last_prompts_beginning_raises_no_alarm(server, model):
    server.replies = [completion({"prompt_tokens": 5_555}), completion({"prompt_tokens": 777})]
    model(text(ENGLISH, 20_000) + text(RUSSIAN, 2_000))
    assert model(text(ENGLISH, 20_000) + text(CHINESE, 1_000)) == "An answer."


def test_an_answer_that_was_cut_is_not_taken(server, model):
    server.replies = [completion(finish_reason="length"), completion(finish_reason="content_filter")]
    assert type(failure_of(model)) is TooLongError
    assert type(failure_of(model)) is ModelError


@pytest.mark.parametrize(
    "replies",
    [
        [(401, "")],
        [(404, "")],
        [refusal("API key not valid.")],
        [(429, "Too many tokens, please wait.")] * 5,
        [(503, "")] * 5,
        [(200, "<html>")],
    ],
)
def test_a_server_that_will_not_serve_is_final(server, model, replies):
    server.replies = list(replies)
    assert failure_of(model).is_final
    assert len(server.requests) == len(replies)


def test_a_server_that_is_down_is_final_and_named_by_its_host_alone():
    with ModelServer() as stopped:
        model = Endpoint(stopped.url.replace("//", "//me:hunter2@"), "small", "a-key-for-the-tests")
    assert failure_of(model).is_final
    assert str(model) == "127.0.0.1"


def test_an_answer_may_come_in_parts(server, model):
    server.replies = [
        [{"type": "thinking"}, {"type": "text", "text": "An "}, {"type": "text", "text": "answer."}]
    ]
    assert model("A lone \ud800 surrogate.") == "An answer."
