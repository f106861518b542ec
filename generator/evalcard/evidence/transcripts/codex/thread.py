"""Codex: the records of one thread.

Messages come twice: as items, which the model saw, and as events, which the user saw. Only the events
tell a prompt from injected text, and only the items are in order with the tool calls.
"""

import re
from datetime import datetime

from evalcard.evidence.transcripts.codex.tools import Handoffs, has_failed, reports_failure
from evalcard.evidence.transcripts.codex.usage import Meter
from evalcard.evidence.transcripts.draft import Draft
from evalcard.evidence.transcripts.injected import is_injected
from evalcard.evidence.transcripts.lines import Log
from evalcard.evidence.transcripts.values import count, dig, fields, moment, text_of, word
from evalcard.formats.source import Record

_UUID7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")
# The provider runs these itself, and logs no output for them.
_HOSTED = ("web_search_call", "image_generation_call")
_TOOL_ITEMS = ("McpToolCall", "DynamicToolCall", "CollabAgentToolCall", "CommandExecution", "FileChange")


class Thread:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._draft = Draft("codex", log.path)
        self.handoffs = Handoffs(self._draft)
        self._meter = Meter()
        self._at: datetime | None = None
        self._model = ""
        self._meta: Record = {}
        self._first_own_ordinal: int | None = None
        self._seeks_own_turn = False
        self._reply: int | None = None
        """The step that the model's current response goes into."""
        self._reply_has_text = False
        self._user_item: tuple[int, str] | None = None
        self._prompt: tuple[str, set[str]] = ("", set())
        """The latest prompt, and the kinds of record that have carried it."""
        self._possible_prompts: list[int] = []
        self._has_prompt_events = False
        self._shown: tuple[str, datetime | None] | None = None
        """A reply that came as an event, until its item does."""
        self._awaits_event = False
        self._failed_calls: set[str] = set()
        self._script = ""
        """The turn's latest `exec` call."""
        self._fault = (0, "")

    def take(self, record: Record) -> None:
        kind, payload = record.get("type"), fields(record.get("payload"))
        self._at = moment(record.get("timestamp"))
        if self._first_own_ordinal is not None and (ordinal := count(record.get("ordinal"))) is not None:
            self._draft.is_inherited = ordinal < self._first_own_ordinal
        if kind == "session_meta" or (kind is None and "id" in record):
            self._identify(payload or record)
        elif kind == "turn_context":
            self._model = word(payload.get("model")) or self._model
        elif kind == "event_msg":
            self._event(payload)
        elif kind == "compacted":
            self._draft.add_compaction(text_of(payload.get("message")), self._at)
            self._reply = None
        elif kind == "token_usage_record":
            if not self._draft.is_inherited:
                self._meter.response(payload)
        else:
            self._item(payload if kind == "response_item" else record)
        self._draft.see_time(self._at)

    def finish(self) -> Draft:
        self._keep_shown()
        # Early logs have no events at all.
        for index in () if self._has_prompt_events else self._possible_prompts:
            with self._draft.edit(index) as step:
                step.source = "user"
        if self._seeks_own_turn and self._draft.is_inherited:
            self._log.warn("this fork has no turn of its own; nothing in it is counted")
        self._draft.count_damage(self._log.damaged_lines)
        self._draft.header.final_metrics = self._meter.totals()
        return self._draft.finish(sum_steps=False)

    def _identify(self, meta: Record) -> None:
        if self._meta:
            return
        self._meta, header = meta, self._draft.header
        header.session_id = word(meta.get("id")) or None
        header.agent.version = word(meta.get("cli_version")) or "unknown"
        about = {
            "cwd": meta.get("cwd"),
            "git_branch": dig(meta, "git", "branch"),
            "forked_from": meta.get("forked_from_id"),
            "agent_path": dig(meta, "source", "subagent", "thread_spawn", "agent_path"),
        }
        header.extra |= {key: word(value) for key, value in about.items() if word(value)}
        self._first_own_ordinal = count(meta.get("subagent_history_start_ordinal"))
        is_fork = bool(meta.get("forked_from_id"))
        self._seeks_own_turn = is_fork and self._first_own_ordinal is None
        self._draft.is_inherited = self._seeks_own_turn or bool(self._first_own_ordinal)
        self._meter.has_ancestor = is_fork or bool(self._first_own_ordinal or meta.get("history_base"))

    def _is_own_turn(self, turn: Record) -> bool:
        """Whether a turn began after the fork.

        Copied records get new timestamps, but their ids still sort by time.
        """
        turn_id, thread_id = word(turn.get("turn_id")), word(self._meta.get("id"))
        if _UUID7.match(turn_id) and _UUID7.match(thread_id):
            return turn_id > thread_id
        started, forked = count(turn.get("started_at")), moment(self._meta.get("timestamp"))
        return bool(started and forked and started >= int(forked.timestamp()))

    def _event(self, event: Record) -> None:
        match event.get("type"), dig(event, "item", "type"):
            case "task_started", _:
                self._end_turn()
                if self._seeks_own_turn and self._is_own_turn(event):
                    self._seeks_own_turn = self._draft.is_inherited = False
            case "task_complete" | "turn_aborted", _:
                if error := event.get("error"):
                    self._give_up(text_of(dig(error, "message") or error))
                self._end_turn()
            case "user_message", _:
                self._prompted(text_of(event.get("message")), "user_message")
            case "item_completed", "UserMessage":
                self._prompted(text_of(event["item"].get("content")), "item_completed")
            case "agent_message", _:
                self._show(text_of(event.get("message")))
            case "item_completed", "AgentMessage":
                self._show(text_of(event["item"].get("content")))
            case "token_count", _:
                self._meter.running_total(fields(event.get("info")), is_inherited=self._draft.is_inherited)
            case "exec_command_end" | "patch_apply_end" | "mcp_tool_call_end", _ if reports_failure(event):
                self._failed(word(event.get("call_id")), event)
            case "item_completed", item if item in _TOOL_ITEMS and reports_failure(event["item"]):
                self._failed(word(event["item"].get("id")), event["item"])
            case "stream_error", _:
                self._draft.count_retry()
            case "error", _:
                self._give_up(text_of(event.get("message")))
            case "thread_rolled_back", _:
                self._draft.add("system", "The user rolled the conversation back.", self._at)
            case kind, _:
                self._draft.skipped[word(kind)] += 1

    def _give_up(self, message: str) -> None:
        """Add a failed request once, though a log may hold it both as an event and at the end of its turn."""
        self._keep_shown()
        if self._fault != (len(self._draft), message):
            self._draft.add_fault(message, self._at)
        self._fault = (len(self._draft), message)

    def _failed(self, call_id: str, ending: Record) -> None:
        is_command = ending.get("type") in ("exec_command_end", "CommandExecution")
        if not self._draft.has_call(call_id) and self._script and ending.get("source") != "user_shell":
            # The log does not list the calls that a script makes.
            call_id = self._script
        self._failed_calls.add(call_id)
        # A command that outlives its call, such as a server, ends badly when Codex stops it.
        if self._draft.has_call(call_id) and not is_command:
            self._draft.fail(call_id)

    def _item(self, item: Record) -> None:
        kind = word(item.get("type"))
        if kind == "message" and item.get("role") == "assistant":
            self._awaits_event, self._shown = self._shown is None, None
            self._say(text_of(item.get("content")), self._at)
        elif kind == "message":
            self._heard(text_of(item.get("content")), is_from_user=item.get("role") == "user")
        elif kind == "agent_message":
            text = text_of(item.get("content"))
            self._heard(text, is_from_user=False)
            self.handoffs.messaged(word(item.get("author")), text)
        elif kind == "reasoning":
            if thought := text_of(item.get("summary") or item.get("content")):
                with self._draft.edit(self._open_reply(self._at)) as step:
                    step.reasoning_content = "\n\n".join(filter(None, (step.reasoning_content, thought)))
        elif kind.endswith("_call"):
            self._call(kind, item)
        elif kind.endswith("_output"):
            call_id, output = word(item.get("call_id")), text_of(item.get("output", item.get("tools")))
            self._draft.answer(call_id, output, call_id in self._failed_calls or has_failed(output), self._at)
            self.handoffs.answered(call_id, output)
            self._reply = None
        else:
            self._draft.skipped[kind or word(item.get("record_type"))] += 1

    def _call(self, kind: str, item: Record) -> None:
        self._keep_shown()
        name = word(item.get("name")) or kind.removesuffix("_call")
        arguments = next((item[key] for key in ("arguments", "input", "action") if key in item), None)
        call_id = word(item.get("call_id") or item.get("id"))
        if not self._draft.has_call(call_id):
            call_id = self._draft.call(self._open_reply(self._at), call_id, name, arguments)
            self.handoffs.called(call_id, name, arguments)
            if name == "exec":
                self._script = call_id
        if kind in _HOSTED and item.get("status") in ("completed", "failed"):
            self._draft.answer(call_id, "", item["status"] == "failed")
            self._reply = None

    def _heard(self, text: str, *, is_from_user: bool) -> None:
        if is_from_user and self._repeats_prompt(text, "item"):
            return
        self._keep_shown()
        index, self._reply = self._draft.add("system", text, self._at), None
        if is_from_user and is_injected(text):
            self.handoffs.notified(text)
        elif is_from_user:
            self._user_item = (index, text)
            self._possible_prompts.append(index)

    def _prompted(self, text: str, carrier: str) -> None:
        self._has_prompt_events = True
        if self._repeats_prompt(text, carrier):
            return
        self._keep_shown()
        self._prompt, self._reply = (text, {carrier}), None
        if self._user_item and (text in self._user_item[1] or self._user_item[1] in text):
            self._prompt[1].add("item")
            with self._draft.edit(self._user_item[0]) as step:
                step.source, step.message = "user", text or step.message
        else:
            self._draft.add("system" if is_injected(text) else "user", text, self._at)
        self._user_item = None

    def _repeats_prompt(self, text: str, carrier: str) -> bool:
        prompt, carriers = self._prompt
        is_repeat = bool(carriers) and carrier not in carriers and text == prompt
        if is_repeat:
            carriers.add(carrier)
        return is_repeat

    def _show(self, text: str) -> None:
        if self._awaits_event:
            self._awaits_event = False
        elif not self._shown or self._shown[0] != text:
            self._keep_shown()
            self._shown = (text, self._at)

    def _keep_shown(self) -> None:
        if self._shown:
            self._say(*self._shown)
            self._shown = None

    def _say(self, text: str, at: datetime | None) -> None:
        if self._reply_has_text:
            self._reply = None
        with self._draft.edit(self._open_reply(at)) as step:
            step.message = text
        self._reply_has_text = True

    def _open_reply(self, at: datetime | None) -> int:
        if self._reply is None:
            self._reply, self._reply_has_text = self._draft.add("agent", "", at, self._model), False
            self._prompt, self._user_item = ("", set()), None
        return self._reply

    def _end_turn(self) -> None:
        self._keep_shown()
        self._reply, self._awaits_event, self._script = None, False, ""
