"""The public names, which the package loads on first use."""

from ._errors import TargetError as TargetError
from ._ids.features import feature_map as feature_map
from ._ids.features import feature_string as feature_string
from ._ids.parser import TargetID as TargetID
from ._ids.subarch import Subarch as Subarch
from ._names.lookup import families as families
from ._names.lookup import processor as processor
from ._names.lookup import processors as processors
from ._planning.compiler import Compiler as Compiler
from ._planning.match import best_match as best_match
from ._planning.match import bundle_conflict as bundle_conflict
from ._planning.plan import Plan as Plan
from ._planning.plan import plan as plan
from ._planning.selection import parse_selection as parse_selection
from ._table.offload import OffloadArch as OffloadArch
from ._table.offload import is_pseudo_target as is_pseudo_target
from ._table.offload import offload_arch as offload_arch
from ._table.processor import Processor as Processor
