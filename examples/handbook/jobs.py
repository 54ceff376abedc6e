MAX_TRIES = 5


def schedule_retry(job, queue):
    """Run a failed job again, waiting twice as long each time."""
    queue.add(job, delay=2**job.tries)


def run(job, queue):
    try:
        job.work()
    except OSError:
        if job.tries < MAX_TRIES:
            schedule_retry(job, queue)
