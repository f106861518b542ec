"""Providers' usual errors, worded as their clients word them and as pytest and jest print them."""

import pytest

from evalcard.formats.faults import is_crash, is_outage
from tests.formats.test_junit import case, outcomes, put, suite
from tests.support import run, trials, write

LIMITED = "openai.RateLimitError: Error code: 429 - Rate limit reached"


def traceback(raised):
    return f'Traceback (most recent call last):\n  File "a.py", line 1, in ask\n    ask()\n{raised}\n'


@pytest.mark.parametrize(
    "message",
    [
        LIMITED,
        "openai.APITimeoutError: Request timed out.",
        "openai.AuthenticationError: Error code: 401 - Incorrect API key provided",
        "anthropic.OverloadedError: 529 Overloaded",
        "anthropic.BadRequestError: Error code: 400 - {'message': 'Your credit balance is too low'}",
        "google.genai.errors.ClientError: 429 RESOURCE_EXHAUSTED. {}",
        "google.api_core.exceptions.DeadlineExceeded: 504 Deadline Exceeded",
        "litellm.exceptions.Timeout: litellm.Timeout: APITimeoutError - Request timed out.",
        "litellm.exceptions.APIError: litellm.APIError: APIError: OpenAIException - Overloaded",
        "botocore.exceptions.ClientError: An error occurred (ThrottlingException) when calling the Converse operation",
        "botocore.errorfactory.AccessDeniedException: An error occurred (AccessDeniedException) when calling",
        "httpx.HTTPStatusError: Server error '503 Service Unavailable' for url",
        "httpx.ConnectError: [Errno 111] Connection refused",
        "requests.exceptions.HTTPError: 429 Client Error: Too Many Requests for url",
        "requests.exceptions.ConnectionError: HTTPConnectionPool(host='h', port=1): Max retries exceeded",
        "ConnectionError: 503 Service Unavailable",
        "TimeoutError: timed out",
        "Error: 429 You exceeded your current quota",
        "Error: Connection error.\n\n[cause]: TypeError: fetch failed",
        "AxiosError: Request failed with status code 502",
        'ApiError: {"error":{"code":503,"message":"The model is overloaded."}}',
        "API error: 429 Too Many Requests\n{}",
        "API call error: TypeError: fetch failed",
        "tenacity.RetryError: RetryError[<Future at 0x7f state=finished raised RateLimitError>]",
        "Error code: 429 - {'error': {}}",
        "RateLimitError('slow down')",
        traceback(LIMITED),
    ],
)
def test_an_outage(message):
    assert is_outage(message)
    assert is_crash(message)


@pytest.mark.parametrize(
    "message",
    [
        "assert 503 == 200",
        "503 != 200",
        "AssertionError: 503 Service Unavailable",
        f"AssertionError: the answer was\n{LIMITED}",
        f"Failed: {LIMITED}",
        "Failed: DID NOT RAISE RateLimitError",
        "Failed: Timeout >5.0s",
        'Error: expect(received).toBe(expected)\n\nReceived: "RateLimitError: 429"',
        "Error: 500 words is over the limit",
        "RateLimitError is not mentioned in the answer",
        f"The answer quotes {LIMITED}",
        f"ValueError: {LIMITED}",
        "openai.BadRequestError: Error code: 400 - This model's maximum context length is 8192 tokens",
        "requests.exceptions.HTTPError: 404 Client Error: Not Found for url",
        "shop.AuthenticationError: the agent did not log in",
        "TimeoutError",
        "TimeoutError: locator.click: Timeout 30000ms exceeded",
        traceback(LIMITED)
        + "\nDuring handling of the above exception:\n\n"
        + traceback("AssertionError: no retry"),
        traceback("AssertionError: the answer was\n" + traceback(LIMITED)),
    ],
)
def test_a_failure(message):
    assert not is_outage(message)


def failed(*messages):
    return case(body="".join(f'<failure message="{message}"/>' for message in messages))


def test_a_suite_that_tests_such_errors_can_keep_them_as_failures(read):
    put(suite(failed(LIMITED)))
    assert outcomes(read()[0]) == ["error"]
    assert outcomes(read(config="[suites.evals]\ndetect_outages = false")[0]) == ["fail"]


def test_an_outage_does_not_excuse_another_failure_of_the_trial(read):
    put(suite(failed(LIMITED, "assert 1 == 2")))
    assert outcomes(read()[0]) == ["fail"]


def test_a_query_s_outage_is_an_error_but_an_answer_that_reads_like_one_is_not(read):
    write("data/runs/2026-03-01.csv", f"id,why,answer\na,{LIMITED},\nb,{LIMITED},{LIMITED}\n")
    sql = "select id as scenario, false as outcome, [why] as notes, answer as output from read_csv($files)"
    assert outcomes(read(config=f'[[sources]]\nglob = "**/*.csv"\nsql = "{sql}"')[0]) == ["error", "fail"]


def test_a_run_file_keeps_the_outcome_that_it_states(read):
    assert outcomes(read(run(trials("a", "f", notes=[LIMITED])))[0]) == ["fail"]
