import threading
from collections import Counter
from contextlib import ExitStack

import pytest

from docrelay.engine.options import ServiceOptions
from docrelay.engine.services import Services
from docrelay.models.concurrency import INITIAL_LIMIT
from docrelay.models.providers.protocol import Fault
from docrelay.models.rate_limiter import RateLimiter
from docrelay.models.spec import ModelSpec
from tests.support import environment, read_rows, refusal, wait_until, write_jsonl


def test_freed_slots_go_to_the_model_that_has_fewest():
    limiter, served, done = RateLimiter(adaptive=True), [], threading.Event()

    def call(model):
        with limiter.slot(model):
            served.append(model)
            done.wait()

    with ExitStack() as held:
        for _ in range(INITIAL_LIMIT):
            held.enter_context(limiter.slot("early"))
        for model in ["early"] * 20 + ["late"] * 20:
            threading.Thread(target=call, args=(model,), daemon=True).start()
        wait_until(lambda: sum(map(len, limiter._waiting.values())) == 40)
    wait_until(lambda: len(served) == INITIAL_LIMIT)
    assert Counter(served) == {"early": INITIAL_LIMIT / 2, "late": INITIAL_LIMIT / 2}
    done.set()


@pytest.mark.parametrize(("adaptive", "limit"), [(True, 4), (False, float("inf"))])
def test_errors_lower_only_an_adaptive_limit(adaptive, limit):
    limiter = RateLimiter(adaptive=adaptive)
    for flight in [limiter.on_send() for _ in range(10)]:
        limiter.on_end(flight, Fault.UNAVAILABLE)
    assert limiter.limit == limit


@pytest.mark.parametrize("retry_after", [0, 1])
def test_429s_that_come_from_probing_use_up_no_retries(serve, relay, dataset, results, retry_after):
    server = serve("--admit", 8, "--latency", 0.2, "--retry-after", retry_after)
    write_jsonl(dataset, [environment(f"e{n}") for n in range(24)])
    finished = relay("--max_retries", 0, "--num_round_trips", 1)
    assert finished.status == 0, finished.err
    assert len(read_rows(results)) == 48
    assert server.stats["requests"] > 48


def test_an_endpoint_that_refuses_everything_still_pauses_the_run(serve, relay, dataset, results):
    serve(lambda _: refusal(429))
    write_jsonl(dataset, [environment(f"e{n}") for n in range(12)])
    assert relay("--max_retries", 0).status == 1
    assert read_rows(results) == []


def test_models_share_a_limiter_only_within_one_run_and_endpoint():
    def limiter(services, model, port):
        return services.client(ModelSpec(model=model, base_url=f"http://127.0.0.1:{port}/v1")).limiter

    first, second = Services(ServiceOptions(), None), Services(ServiceOptions(), None)
    assert limiter(first, "a", 1) is limiter(first, "b", 1)
    assert limiter(first, "a", 1) is not limiter(first, "a", 2)
    assert limiter(first, "a", 1) is not limiter(second, "a", 1)


@pytest.mark.parametrize(("flags", "peak"), [((), range(INITIAL_LIMIT + 1, 41)), (("--num_workers", 5), range(6))])
def test_a_run_grows_past_its_start_unless_a_number_is_given(serve, relay, dataset, flags, peak):
    server = serve("--latency", 0.05 if flags else 0.7)
    write_jsonl(dataset, [environment(f"e{n}") for n in range(40)])
    assert relay("--num_round_trips", 1, *flags).status == 0
    assert server.stats["peak_concurrency"] in peak
