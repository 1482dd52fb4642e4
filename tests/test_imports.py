"""No module is part of an import cycle, counting imports in functions and for type checking."""

from graphlib import TopologicalSorter

import grimp


def test_there_is_no_import_cycle():
    graph = grimp.build_graph("botcade", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100
