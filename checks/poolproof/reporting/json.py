"""JSON output of both commands."""

import json
from dataclasses import asdict

from poolproof.config import SETTINGS_KEYS
from poolproof.reporting.audit_summary import AuditSummary, ItemResult
from poolproof.reporting.mutation_summary import MutationSummary

SCHEMA_VERSION = 1


def format_audit_json(summary: AuditSummary) -> str:
    document = {
        "schema": SCHEMA_VERSION,
        "settings": {name: getattr(summary.settings, name) for name in SETTINGS_KEYS},
        "skipped": summary.skipped_file_count,
        "claims": [_build_record(item_result) for item_result in summary.item_results],
        "declarations": list(map(asdict, summary.declarations)),
    }
    return json.dumps(document, indent=1)


def _build_record(item_result: ItemResult) -> dict[str, object]:
    item, result = item_result.item, item_result.result
    return {
        "id": item.id,
        "file": item.file,
        "line": item.line,
        "kind": item_result.kind,
        "says": item_result.says or None,
        "citation": item_result.citation or None,
        "statement": result.statement,
        "source": item.source or None,
        "verdict": result.verdict,
        "xfail": item_result.xfail or None,
        "reason": result.reason,
        "reason_code": result.reason_code,
        "next_step": item_result.next_step or None,
        "proof": list(map(asdict, result.proof_steps)),
        "examples": result.examples,
        "undecided": result.undecided,
        "by_mpmath": result.by_mpmath,
        "perturbed": result.perturbed,
        "digits": result.digits,
        "explored": result.explored,
        "narrowed": result.narrowed,
        "witness": result.witness_text,
        "values": result.values,
        "replay": item_result.replay_command,
        "cached": result.is_cached,
        "seconds": round(result.seconds, 4),
    }


def format_mutation_json(summary: MutationSummary) -> str:
    records = [
        {
            "claim": claim.item.id,
            "change": result.mutant.change,
            "verdict": result.verdict,
            "inside": result.mutant.is_inside,
            "may_survive": result.mutant.may_survive,
        }
        for claim in summary.claims
        for result in claim.results
    ]
    return json.dumps({"schema": SCHEMA_VERSION, "mutants": records, "faults": summary.errors}, indent=1)
