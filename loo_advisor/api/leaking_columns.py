"""Columns that would make any score meaningless, whatever the folds. `run` leaves them out, or stops."""

from loo_advisor.advice.engine import apply_rules
from loo_advisor.api.study import Study
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.report import Finding
from loo_advisor.core.words import listed


def settle_columns(study: Study) -> list[Finding]:
    """Gives the findings about the columns that are now left out."""
    repairs: list[Finding] = []
    while True:
        profile = study.dataset.profile
        findings = apply_rules(study.design.replace(options=study.options.replace(select=()))).findings
        for finding in findings:
            if finding.code == "LOO107" and profile.target in finding.columns:
                raise AdvisorError(f"{finding.message} To get a score, {finding.fix}")
        lags = [(lag.column,) for lag in profile.target_lags]
        leaking = [
            finding
            for finding in findings
            if finding.reaches("warning")
            and (finding.code == "LOO106" or (finding.code == "LOO102" and finding.columns in lags))
        ]
        if not leaking:
            return repairs
        columns = [name for name in profile.features if any(name in finding.columns for finding in leaking)]
        # Inputs that were named, or passed by position, are not ours to take away.
        if study.options.features or len(columns) == len(profile.features):
            remedy = f"Remove {listed(columns)} from the inputs"
            raise AdvisorError(f"{leaking[0].message} {remedy} or, to score this anyway, --ignore {leaking[0].code}.")
        fix = f"this run left out {listed(columns)}; do the same in your own code."
        repairs += [finding.replace(fix=fix) for finding in leaking]
        study.leave_out(columns)
