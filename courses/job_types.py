"""Every type of job. The names are stored in `Job.kind`: changing one needs a data migration."""

from courses.assessment.exams.closing import CLOSE_JOB, close_expired_instances, enqueue_closing_job
from courses.assessment.regrading.apply_job import apply_next_batch
from courses.assessment.regrading.models import Stage
from courses.assessment.regrading.preview_job import preview_next_batch
from courses.assessment.regrading.reply_mail import send_reply_mail
from courses.assessment.regrading.requests import REPLY_MAIL_JOB
from courses.assessment.regrading.services import BATCH_JOBS
from courses.assessment.scores.jobs import RESCORE_JOB, rescore_submission
from courses.assessment.submissions.grading import GRADE_JOB, run_grading_job
from courses.assessment.submissions.recovery import enqueue_ungraded_submissions, record_grading_failure
from courses.authoring.builder.dispatch import PREVIEW_JOB, run_preview_job
from courses.authoring.editing.jobs import process_revision
from courses.authoring.editing.services import REVISION_JOB
from courses.authoring.exporting.jobs import BANK_JOB, PAPER_JOB, run_bank_job, run_paper_job
from courses.authoring.importing.jobs import IMPORT_JOB, process_import
from courses.integrations.lti.delivery_job import send_line_item
from courses.integrations.lti.schedule import SEND_SCORES_JOB, SYNC_JOB
from courses.integrations.lti.sync_job import sync_link
from courses.integrations.roster.link_mail import LINK_MAIL_JOB, send_sign_in_link
from courses.jobs.registry import JobType
from courses.learning.exercises.code_runs import RUN_JOB, run_code_job
from courses.mail.account_jobs import RESET_JOB, send_confirmation_mail, send_reset_mail
from courses.mail.addresses import CONFIRMATION_JOB
from courses.operations.demo import LOAD_JOB, load_background_course
from courses.operations.simulation.jobs import LEARNER_JOB, PLAN_JOB, plan_class, simulate_learner
from courses.reporting.copying.report_job import COPYING_JOB, build_copying_report

JOB_TYPES = {
    GRADE_JOB: JobType(run_grading_job, on_failed=record_grading_failure, recover=enqueue_ungraded_submissions),
    CLOSE_JOB: JobType(close_expired_instances, recover=enqueue_closing_job),
    RUN_JOB: JobType(run_code_job),
    PREVIEW_JOB: JobType(run_preview_job),
    REVISION_JOB: JobType(process_revision),
    IMPORT_JOB: JobType(process_import),
    BATCH_JOBS[Stage.PREVIEWING]: JobType(preview_next_batch),
    BATCH_JOBS[Stage.APPLYING]: JobType(apply_next_batch),
    RESCORE_JOB: JobType(rescore_submission),
    BANK_JOB: JobType(run_bank_job),
    PAPER_JOB: JobType(run_paper_job),
    SEND_SCORES_JOB: JobType(send_line_item),
    SYNC_JOB: JobType(sync_link),
    LOAD_JOB: JobType(load_background_course),
    COPYING_JOB: JobType(build_copying_report),
    CONFIRMATION_JOB: JobType(send_confirmation_mail),
    RESET_JOB: JobType(send_reset_mail),
    LINK_MAIL_JOB: JobType(send_sign_in_link),
    REPLY_MAIL_JOB: JobType(send_reply_mail),
    PLAN_JOB: JobType(plan_class),
    LEARNER_JOB: JobType(simulate_learner),
}
