import numpy as np

from trialvec.runtime.errors import UserError
from trialvec.runtime.job import Job
from trialvec.settings.policy import Policy
from trialvec.study.attrition import Attrition
from trialvec.study.summaries import CorpusSummary
from trialvec.study.tables import ATTRITION, BINS, DOCUMENTS, ENROLMENT, LINKS, REPEATS
from trialvec_jobs.corpus import arms, weights
from trialvec_jobs.corpus.policy import repeats


def corpus(
    job: Job,
    rule: str,
    reads_text: bool,
    with_bins: bool,
    group: str,
    reference: str,
    policy: Policy,
    seed: int,
) -> None:
    literature, attrition = job.input("documents"), Attrition()
    links = literature.table(LINKS)
    trials = weights.known_trials(job.input("enrolment").table(ENROLMENT), group, reference, policy.measure)
    columns = ["doc_id", "tokens", "text"] if reads_text else ["doc_id", "tokens"]
    documents = weights.known_documents(literature.table(DOCUMENTS, columns), links, trials, group, attrition)
    measures = weights.measures(documents, policy.measure)
    weighted = np.array([repeats(policy, x) for x in measures])
    chosen = arms.RULES[rule](weighted, documents, np.random.default_rng(seed))
    tokens = documents["tokens"].to_numpy()
    if not chosen @ tokens:
        raise UserError(
            f"the policy repeats none of the {len(documents):,} documents; change policy or group"
        )
    job.write(REPEATS, documents.assign(repeats=chosen))
    job.write(ATTRITION, attrition.table())
    job.write_summary(CorpusSummary(documents=int(np.count_nonzero(chosen)), tokens=int(chosen @ tokens)))
    if with_bins:
        linked = trials[trials["nct_id"].isin(links["nct_id"])]
        job.write(BINS, weights.bins(policy, weights.measures(linked, policy.measure), measures))
