"""What a run draws on: clients, the budget, the judge, the grader and the cluster."""

import logging
import threading
from contextlib import ExitStack
from functools import cached_property
from typing import Self

from docrelay import sandbox
from docrelay.core.errors import InputError, Unscorable
from docrelay.core.executor import Executor, run_locally
from docrelay.core.stop import Stop
from docrelay.engine.cluster import connect
from docrelay.engine.options import RunOptions, ServiceOptions
from docrelay.grading.grader import Grader
from docrelay.grading.judge import ChatJudge
from docrelay.models.batch.store import BatchStore
from docrelay.models.budget import PRICE_HINT, Budget
from docrelay.models.client import ChatClient
from docrelay.models.endpoint import api_of, spec_of_name
from docrelay.models.prices import price
from docrelay.models.rate_limiter import RateLimiters
from docrelay.models.spec import ModelSpec, load_models_file
from docrelay.results.folder import ResultsFolder
from docrelay.results.journal import Journal
from docrelay.results.manifest import Manifest

log = logging.getLogger(__name__)


class Services:
    """Each is made when first asked for, and closed with `with`. With a folder, spending and verdicts are kept."""

    def __init__(
        self,
        options: ServiceOptions,
        folder: ResultsFolder | None,
        spent_before: float = 0.0,
        stopping: threading.Event | None = None,
        judge_temperature: float | None = None,
    ) -> None:
        """`judge_temperature` is for a judge whose table sets none."""
        self.options = options
        self.stop = Stop(stopping)
        self.stopping = self.stop.event
        self.batches = BatchStore(folder.batches) if folder else None
        in_batches = self.batches.tickets() if self.batches else ()
        self.budget = Budget(folder.ledger if folder else None, options.max_usd, spent_before, self.stop, in_batches)
        if options.write_off_unconfirmed:
            at_most = self.budget.write_off(keep=not (isinstance(options, RunOptions) and options.dry_run))
            log.info("Requests that may have cost up to $%.2f no longer count against the cap.", at_most)
        self.tables = load_models_file(options.models_file) if options.models_file else {}
        self.resources = ExitStack()
        # The names of the folder's models that go on with Chat Completions where Responses is now the default.
        self.begun_on_chat_completions: set[str] = set()
        self._folder = folder
        self._judge_temperature = judge_temperature
        self._limiters = RateLimiters(adaptive=isinstance(options, RunOptions) and options.num_workers is None)
        self._clients: list[ChatClient] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.resources.close()

    @cached_property
    def execute(self) -> Executor:
        if self.options.scheduler:
            return self.resources.enter_context(connect(self.options.scheduler))
        return run_locally

    @cached_property
    def judge(self) -> ChatJudge | None:
        return self.judge_named(self.options.judge_model) if self.options.judge_model else None

    def judge_named(self, name: str) -> ChatJudge:
        answers = Journal(self._folder.judgements if self._folder else None, self.stop)
        return ChatJudge(self.client(self._judge_spec(name)), answers)

    @cached_property
    def grader(self) -> Grader:
        grader = Grader(self.options.score_timeout, self.options.unsafe_no_sandbox, self.judge, self.execute)
        self.resources.callback(grader.close)
        return grader

    @cached_property
    def sandbox_kind(self) -> str | None:
        try:
            return self.execute(sandbox.check, self.options.unsafe_no_sandbox)
        except Unscorable:
            return None

    def spec(self, name: str) -> ModelSpec:
        if name in self.tables:
            return self.tables[name]
        # On a cluster, the variables that count are those of the workers.
        return self.execute(spec_of_name, name) if "/" in name else ModelSpec(model=name)

    def client(self, spec: ModelSpec, name: str | None = None, *, for_images: bool = False) -> ChatClient:
        """`name` is the one that the model's rows have."""
        if spec.command or spec.python:
            raise InputError(f"{spec.model} is an agent of your own, and a chat model is needed here")
        api = self.execute(api_of, spec)
        if api == "images" and not for_images:
            raise InputError(f"{spec.model} is an image model, and a chat model is needed here")
        if api == "responses" and spec.api is None and name in self.begun_on_chat_completions:
            api = "chat_completions"
        options, spec = self.options, spec.model_copy(update={"api": api})
        client = ChatClient(
            spec, options.timeout, options.max_retries, self.budget, self.execute, self.stopping, self._limiters
        )
        self._clients.append(client)
        return client

    def _judge_spec(self, name: str) -> ModelSpec:
        """A folder's judge goes on with Chat Completions, if it began there."""
        spec, manifest = self.spec(name), Manifest.load(self._folder) if self._folder else None
        if spec.temperature is None:
            spec = spec.model_copy(update={"temperature": self._judge_temperature})
        begun = manifest.judge if manifest else None
        if begun and begun.get("model") == spec.model and "api" not in begun and api_of(spec) == "responses":
            return spec.model_copy(update={"api": spec.api or "chat_completions"})
        return spec

    def check_clients(self) -> None:
        """Before the first call: every model has a key, and a price if there is a cap."""
        for client in self._clients:
            if self.execute is run_locally:
                client.provider.check()
            if self.budget.cap is not None and price(client.spec, 1, 1) is None:
                raise InputError(f"--max_usd needs the price of {client.spec.model}: {PRICE_HINT}")

    def warm_up(self) -> None:
        for client in self._clients:
            price(client.spec, 1, 1)
            if self.execute is run_locally:
                client.provider.warm_up()
