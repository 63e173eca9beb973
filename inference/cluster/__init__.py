"""Work on a Dask cluster: whole chains on its workers, or one chain over shards of the corpus."""
