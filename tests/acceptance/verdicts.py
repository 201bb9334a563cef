"""Reads what an acceptance run has concluded."""

from typing import Any

from running import RunningJobTest


class VerdictTest(RunningJobTest):
    def verdict(self, decision: str, name: str = "r.jsonl") -> dict[str, Any]:
        """Asserts the decision, and returns the criteria by their keys."""
        [record] = self.records(name, "verdict")
        self.assertEqual(record["decision"], decision, record)
        return {row["key"]: row for row in record["criteria"]}

    def culprits(self, *fields: str) -> dict[str, set[str]]:
        """Of a rejected run: for each criterion that has culprits, those fields of each."""
        return {
            key: {" ".join(str(culprit[field]) for field in fields) for culprit in row["culprits"]}
            for key, row in self.verdict("rejected").items()
            if row["culprits"]
        }

    def solves(self, stage: str) -> list[dict[str, Any]]:
        rounds = self.records("r.jsonl", "round")
        return [solve for each in rounds if each["stage"] == stage for solve in each["solves"]]
