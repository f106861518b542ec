"""governance.json: the Governance page, for programs."""

import json

from evalcard.support.times import format_time
from evalcard.workflows.watch.governance import Governance
from evalcard.workflows.watch.ranking import ranking

JSON_FILE = "governance.json"


def governance_json(found: Governance, *, is_example: bool) -> str:
    registry, latest, prescreen = found.watchlist.registry, found.watchlist.latest, found.watchlist.prescreen
    decided = {"suite", "candidate", "stage", "run", "approver", "date"}
    content = {
        "schema": "evalcard.governance/1",
        "example": is_example,
        "health": "blocked" if found.blockers else "ok",
        "blocked_by": found.blockers,
        "last_run": latest and latest.at,
        "next_run": found.next_run,
        "stale_after": found.stale_after,
        "cadence_hours": registry and registry.cadence_hours,
        "grace_hours": registry and registry.grace_hours,
        "production": {
            "incumbents": found.incumbents,
            "decision": found.decision and found.decision.decision.model_dump(include=decided),
        },
        "candidates": [
            {
                **each.model_dump(exclude={"sources"}),
                "status": standing.status,
                "current_gate": standing.reached,
                "next_gate": standing.next_gate,
                "next_step": standing.next_step,
            }
            for each in found.candidates
            for standing in [found.standings[each.name]]
        ],
        "queues": {
            "review": [
                {
                    "candidate": change.candidate.name,
                    "source": change.source.name,
                    **change.state.model_dump(exclude={"changed_at"}),
                    "next_gate": found.standings[change.candidate.name].next_gate,
                }
                for change in found.queues.changes
            ],
            "failures": [each._asdict() for each in found.queues.failures],
            "unclassified": [each._asdict() for each in found.queues.unclassified],
            "unclassified_left_out": found.queues.left_out,
        },
        "classified": registry.classified if registry else {},
        "prescreen": prescreen
        and {
            "is_replay_evidence": False,
            "weights": prescreen.weights,
            "ranking": [
                each._asdict() | {"scores": {key: one.model_dump() for key, one in each.scores.items()}}
                for each in ranking(prescreen)
            ],
        },
    }
    return json.dumps(content, indent=2, ensure_ascii=False, default=format_time) + "\n"
