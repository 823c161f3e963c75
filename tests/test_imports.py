from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_in_a_circle():
    """Imports within a function count too, and those made only for types."""
    graph = grimp.build_graph("trialvec", "trialvec_jobs", "trialvec_workflows", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}

    order = list(TopologicalSorter(imports).static_order())  # its error names the circle

    assert order.index("trialvec.runtime.store") < order.index("trialvec.runtime.s3")
