"""Labels: `markup` reads them, `lines` wraps them with the measures of `fonts`, and `labels` places them."""
