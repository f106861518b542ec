"""A team's own pages: Markdown with queries and charts."""
