"""Many paths at once: batches on several threads, a request queue, and groups that spread out."""
