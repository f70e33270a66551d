"""A table of referrals to its report."""
