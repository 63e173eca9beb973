"""What some stories add to tables and tokens: sources, paths in a tree, and links between pairs.

`reading` takes such parts out of a trace, which leaves a plain structure. Each part has an engine
that runs the plain structure and adds what the part changes.
"""
