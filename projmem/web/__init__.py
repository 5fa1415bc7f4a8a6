"""The page for browsing a memory: one HTML file that holds its data, styles and scripts."""
