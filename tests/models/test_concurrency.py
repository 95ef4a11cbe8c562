"""The rules of adaptive concurrency, against simulated servers on a simulated clock."""

import heapq
import math
import random
from collections import deque
from itertools import count
from statistics import median

import pytest

from docrelay.models.concurrency import INITIAL_LIMIT, CongestionWindow, FirstToken, ParallelismLimit

RELAYS = 234


def simulate(durations, slots=math.inf, calls=20 * RELAYS, cpu_share=0.0):
    """The time and the number in flight as each call is sent.

    `durations(rng, number)` gives a call's seconds of silence, then of streaming. The server queues what has no slot.
    """
    policy, rng, order = ParallelismLimit(), random.Random(0), count()
    now, serving, sent, in_flight, queue, events = 0.0, 0, [], [], deque(), []
    while len(sent) < calls:
        while len(in_flight) + 1 <= min(policy.limit, RELAYS):
            in_flight.append(len(sent))
            queue.append(len(sent))
            sent.append((now, len(in_flight)))
        while queue and serving < slots:
            serving += 1
            number = queue.popleft()
            silent, streaming = durations(rng, number)
            heapq.heappush(events, (now + silent, next(order), "first token", number))
            heapq.heappush(events, (now + silent + streaming, next(order), "end", number))
        now, _, kind, number = heapq.heappop(events)
        if kind == "end":
            in_flight.remove(number)
            serving -= 1
        else:
            sent_at, load = sent[number]
            policy.on_first_token(FirstToken(sent_at, now, load, in_flight.index(number), cpu_share * now))
    return sent


def loads(sent):
    return [load for _, load in sent]


def seconds_to_fill(sent):
    return next(time for time, load in sent if load == RELAYS)


WORKLOADS = {
    "alike, not streamed": lambda rng, _: (rng.uniform(59, 61), 0),
    "alike, streamed": lambda rng, _: (1, 59),
    "mixed prompts and replies": lambda rng, _: (rng.uniform(0.1, 5), rng.uniform(2, 120)),
    "silent reasoning": lambda rng, _: (60 * rng.lognormvariate(0, 0.8), 10),
    "seconds or minutes": lambda rng, _: (rng.choice([2, 300]) * rng.uniform(0.9, 1.1), 0),
}


@pytest.mark.parametrize("workload", WORKLOADS)
def test_an_endpoint_that_keeps_up_gets_every_relay_within_four_minutes_and_keeps_them(workload):
    sent = simulate(WORKLOADS[workload])
    assert sum(time == 0 for time, _ in sent) == INITIAL_LIMIT
    assert seconds_to_fill(sent) < 240
    assert min(loads(sent)[1000:]) == RELAYS


def test_a_streaming_endpoint_is_filled_before_its_first_reply_ends():
    assert seconds_to_fill(simulate(WORKLOADS["alike, streamed"])) < 5


@pytest.mark.parametrize("workload", WORKLOADS)
@pytest.mark.parametrize("slots", [8, 32])
def test_a_server_that_queues_is_kept_busy_with_a_small_multiple_of_its_slots(workload, slots):
    settled = loads(simulate(WORKLOADS[workload], slots))[1000:]
    assert min(settled) >= slots
    assert median(settled) <= 4.5 * slots
    assert max(settled) <= 7 * slots


@pytest.mark.parametrize("workload", WORKLOADS)
def test_a_server_with_one_slot_gets_a_short_queue(workload):
    assert median(loads(simulate(WORKLOADS[workload], slots=1))[1000:]) <= 6


def test_work_that_becomes_slower_is_found_to_be_no_queue():
    sent = simulate(lambda rng, number: (5 if number < 1000 else 60, 0))
    assert min(loads(sent)[1000:]) >= RELAYS // 4
    assert min(loads(sent)[2500:]) == RELAYS


@pytest.mark.parametrize("spread", [0, 0.05, 0.15, 0.3, 0.6])
def test_one_instant_answer_does_not_make_the_rest_look_queued(spread):
    sent = simulate(lambda rng, number: (60 * rng.lognormvariate(0, spread) if number else 0.1, 0))
    assert median(loads(sent)[1000:]) == RELAYS


def test_waits_that_grow_while_our_own_cpu_is_busy_lower_nothing():
    sent = simulate(lambda rng, number: (2 if number < 1000 else 20, 0), cpu_share=0.95)
    assert min(loads(sent)[1000:]) == RELAYS


def halved_window(reopens):
    window = CongestionWindow(reopens=reopens)
    for in_flight in range(16, 0, -1):
        window.on_rate_limit(in_flight, sent_at=0, now=1)
    return window


def test_a_burst_of_429s_halves_the_window_once_and_a_later_one_again():
    window = halved_window(reopens=False)
    assert window.limit == 8
    window.on_rate_limit(8, sent_at=2, now=3)
    assert window.limit == 4


@pytest.mark.parametrize(("reopens", "answers", "limit"), [(True, 32, 16), (True, 80, math.inf), (False, 80, 28)])
def test_answers_widen_the_window(reopens, answers, limit):
    window = halved_window(reopens)
    for _ in range(answers):
        window.on_answer()
    assert window.limit == limit


@pytest.mark.parametrize(("answers_between", "limit"), [(0, 50), (20, math.inf)])
def test_only_frequent_errors_halve_the_window(answers_between, limit):
    window = CongestionWindow(reopens=True)
    for _ in range(10):
        window.on_error(100, sent_at=0, now=1)
        for _ in range(answers_between):
            window.on_answer()
    assert window.limit == limit
