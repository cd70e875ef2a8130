# Shards and the report formats.
