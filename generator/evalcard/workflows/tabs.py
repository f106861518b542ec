"""The tabs that the workflows add to a site."""

from evalcard.publish.site.extensions import Extension
from evalcard.workflows.acceptance import page as acceptance
from evalcard.workflows.audit import page as audit
from evalcard.workflows.promotion import page as promotion
from evalcard.workflows.watch import page as watch

WORKFLOW_TABS: tuple[Extension, ...] = (acceptance.tabs, promotion.tabs, audit.tabs, watch.tabs)
