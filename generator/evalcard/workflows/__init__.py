"""Optional workflows, built on records that people keep beside the results. The core never imports them."""
