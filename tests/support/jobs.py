from courses.jobs.runner import claim_job, execute_job


def run_ready_jobs(sandbox=None):
    """Runs all due jobs in this thread, and returns the number of runs."""
    count = 0
    while job := claim_job():
        execute_job(job, sandbox)
        count += 1
    return count
