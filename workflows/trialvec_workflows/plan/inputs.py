"""Plans the tasks that read an experiment's sources."""

from trialvec.runtime.listing import SIMULATED
from trialvec.runtime.task import Source
from trialvec.settings.experiment import Experiment
from trialvec_workflows.plan.graph import Graph
from trialvec_workflows.plan.resolve import Resolved, places


class InputTasks:
    """`documents` and `texts` are what the embeddings see of `literature` and of `records`."""

    def __init__(self, graph: Graph, experiment: Experiment, resolved: Resolved) -> None:
        self.graph, self.experiment = graph, experiment
        self.sources = {role: resolved.sources[place] for role, place in places(experiment).items()}
        self.downloads = {
            role: resolved.downloads[name, experiment.urls] for role, name in experiment.downloads.items()
        }
        self.trials = self.graph.add(
            "trials", "", self.files("trials"), experiment.trials.model_dump(exclude={"path", "source"})
        )
        self.records = ""
        if experiment.reads_records:
            reading = {
                "settings": experiment.records.model_dump(exclude={"path", "source"}),
                "chart_events": experiment.cohort.chart_events,
            }
            self.records = self.graph.add("records", "", self.files("records", "vocabulary"), reading)
        self.literature = self.graph.add(
            "literature", "", self.files("documents", "links") | {"enrolment": self.trials}, {}
        )
        self.documents, self.texts = self.literature, self.records
        if experiment.concepts:
            self.documents = self.graph.add(
                "concepts", "", self.files("vocabulary") | {"documents": self.literature}, {}
            )
        if experiment.concepts and self.records:
            coded = self.files("vocabulary") | {"concepts": self.documents, "records": self.records}
            self.texts = self.graph.add("codes", "", coded, {"strict": experiment.protocol == "strict"})

    def files(self, role: str, *optional: str) -> dict[str, str | Source]:
        files: dict[str, str | Source] = {
            name: self.sources[name] for name in (role, *optional) if name in self.sources
        }
        for name in (role, *optional):
            if found := self.downloads.get(name):
                weight = 3600 if found.day else 30
                files[name] = self.graph.add("download", found.name, {}, {"source": found}, weight=weight)
        if role not in files and self.experiment.simulate:
            files[role] = self.graph.add("simulate", "", {}, {"settings": self.experiment.simulate})
        return {role: Source(location="", stamps={})} | files  # a blank serves a plan that is only shown

    def simulated(self, role: str) -> bool:
        if role not in self.sources:
            return role not in self.downloads and (role != "records" or bool(self.records))
        return any(name.endswith(SIMULATED) for name in self.sources[role].stamps)
