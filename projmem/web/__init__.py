"""The browse page: a single HTML file that contains its data, styles and scripts."""
