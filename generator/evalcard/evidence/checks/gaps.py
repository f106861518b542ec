"""Withhold a check's verdict where the log lacks what would support it."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase

from evalcard.evidence.checks.findings import Finding, Subject
from evalcard.evidence.checks.tools import calls_to
from evalcard.model.checks import Check
from evalcard.model.redaction import MARK

_ON_ONE_TOOL = ("tool_used", "tool_not_used", "tool_arguments", "tool_count")
_COVER_SUBAGENTS = (*_ON_ONE_TOOL, "no_tool_errors", "no_secrets")
_NEED_A_CALL = ("tool_used", "tool_order", "tool_arguments", "subagent_result_received")
_ON_ITS_WORDS = ("contains", "regex", "equals")
_ON_THE_ANSWER = (*_ON_ITS_WORDS, "is_json")
_SCRIPTED_CALL = re.compile(r"\btools\.(\w+)\s*\(")


def qualified(check: Check, finding: Finding, subject: Subject) -> Finding:
    """Turn a finding into a skip if it rests on not finding something, and part of the session is missing."""
    if _rests_on_absence(check, finding, subject) and (gap := _gap(check, subject)):
        return Finding("skip", gap)
    if _may_need_personal_data(check, finding, subject):
        return Finding("skip", "`import` redacted personal data here; grade the log itself.")
    return finding


def after_outage(check: Check | None, finding: Finding, subject: Subject) -> Finding:
    """Turn a failure into an error if an outage explains it: work left undone or time spent, but nothing the agent did."""
    kind = check.kind if check else ""
    is_own_action = kind.startswith("no_") or kind in ("tool_not_used", "max_tokens", "max_cost_usd")
    is_own_action |= bool(check and check.tool_count and not _has_too_few(check, subject))
    return finding if finding.outcome != "fail" or is_own_action else replace(finding, outcome="error")


def _rests_on_absence(check: Check, finding: Finding, subject: Subject) -> bool:
    if finding.outcome == "fail":
        return check.kind in _NEED_A_CALL or _has_too_few(check, subject)
    if check.tool_count:
        return check.tool_count.max is not None
    return finding.outcome == "pass" and check.kind not in (*_NEED_A_CALL, *_ON_THE_ANSWER, "rubric")


def _may_need_personal_data(check: Check, finding: Finding, subject: Subject) -> bool:
    """Whether redacting personal data may have decided the check: a failed match, or a negative lookahead."""
    if not subject.transcript.extra.get("redacted_personal_data"):
        return False
    if check.tool_arguments:
        calls = calls_to(subject.all_calls, check.tool_arguments.tool)
        read = [str(each.call.arguments.get(name)) for each in calls for name in check.tool_arguments.match]
    else:
        read = [subject.answer.message] if subject.answer and check.kind in _ON_ITS_WORDS else []
    return any(MARK in text for text in read) and (finding.outcome == "fail" or "(?!" in str(check))


def _has_too_few(check: Check, subject: Subject) -> bool:
    wanted = check.tool_count
    return wanted is not None and len(calls_to(subject.all_calls, wanted.tool)) < (wanted.min or 0)


def _gap(check: Check, subject: Subject) -> str | None:
    if gap := subject.damage or (check.kind in _COVER_SUBAGENTS and subject.missing_subagent):
        return gap
    if check.kind in _ON_ONE_TOOL and _is_scripted(getattr(check.argument, "tool", check.argument), subject):
        return "An `exec` script names this tool, and the log does not list a script's calls."
    return None


def _is_scripted(tool: str, subject: Subject) -> bool:
    """Whether a Codex `exec` script calls the tool.

    A pattern that matches `exec` itself counts the script instead.
    """
    scripts = (str(each.call.arguments.get("input")) for each in calls_to(subject.all_calls, "exec"))
    names = (name.lower() for script in scripts for name in _SCRIPTED_CALL.findall(script))
    return not fnmatchcase("exec", tool.lower()) and any(fnmatchcase(name, tool.lower()) for name in names)
