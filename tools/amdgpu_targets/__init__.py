"""Facts of AMD GPUs, and the rules that turn a selection of them into code objects.

Only the names below are public. docs/python.md shows them in use.
"""

from ._advice.lookup import families, processor, processors
from ._errors import TargetError
from ._ids.features import feature_map, feature_string
from ._ids.parser import TargetID
from ._ids.subarch import Subarch
from ._planning.compiler import Compiler
from ._planning.match import best_match, bundle_conflict
from ._planning.plan import Plan, plan
from ._planning.selection import parse_selection
from ._table.offload import OffloadArch, is_pseudo_target, offload_arch
from ._table.processor import Processor

__all__ = [
    "Compiler",
    "OffloadArch",
    "Plan",
    "Processor",
    "Subarch",
    "TargetError",
    "TargetID",
    "best_match",
    "bundle_conflict",
    "families",
    "feature_map",
    "feature_string",
    "is_pseudo_target",
    "offload_arch",
    "parse_selection",
    "plan",
    "processor",
    "processors",
]
