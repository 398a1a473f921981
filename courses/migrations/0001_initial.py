import courses.content.models
import django.contrib.auth.models
import django.contrib.auth.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
    ]

    operations = [
        migrations.CreateModel(
            name='CacheEntry',
            fields=[
                ('cache_key', models.CharField(max_length=255, primary_key=True, serialize=False)),
                ('value', models.TextField()),
                ('expires', models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name='Course',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(unique=True)),
                ('title', models.CharField(max_length=200)),
                ('language', models.CharField(default='en', max_length=8)),
                ('texts', models.JSONField(default=dict, help_text='Title and summary, by language.')),
                ('is_public', models.BooleanField(default=False)),
                ('folder_is_public', models.BooleanField(default=False, help_text='What course.yaml last said.')),
                ('time_zone', models.CharField(default='UTC', max_length=64)),
                ('join_code', models.CharField(default=courses.content.models.new_join_code, max_length=16, unique=True)),
                ('is_joinable', models.BooleanField(default=True)),
                ('secret', models.CharField(default=courses.content.models.new_secret, help_text='Mixed into the seeds of all variants.', max_length=64)),
                ('version', models.PositiveIntegerField(default=0, help_text='The number of the content version in force.')),
            ],
        ),
        migrations.CreateModel(
            name='Enrolment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.PositiveSmallIntegerField(choices=[(1, 'Learner'), (2, 'Teaching assistant'), (3, 'Instructor')], default=1)),
                ('name', models.CharField(max_length=200)),
                ('email', models.EmailField(blank=True, max_length=254)),
                ('student_id', models.CharField(blank=True, max_length=100)),
                ('section', models.CharField(blank=True, max_length=100)),
                ('is_active', models.BooleanField(default=True)),
                ('is_simulated', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('course', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='enrolments', to='courses.course')),
            ],
        ),
        migrations.CreateModel(
            name='GraderReport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, unique=True)),
                ('slots', models.PositiveSmallIntegerField()),
                ('languages', models.JSONField(default=dict, help_text="The sandbox's state, by language.")),
                ('seen_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Launch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('nonce', models.CharField(max_length=64, unique=True)),
                ('ticket', models.CharField(max_length=64, unique=True)),
                ('arrival_json', models.TextField(blank=True, help_text='Emptied when the browser has collected it.')),
                ('received_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Lesson',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField()),
                ('position', models.PositiveIntegerField()),
                ('title', models.CharField(max_length=200)),
                ('texts', models.JSONField(default=dict, help_text='Title and summary, by language.')),
                ('language', models.CharField(default='en', help_text='Of the original.', max_length=8)),
                ('digest', models.CharField(blank=True, help_text="Changes whenever the lesson's page does.", max_length=64)),
                ('is_draft', models.BooleanField(default=False)),
                ('is_retired', models.BooleanField(default=False)),
                ('course', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='lessons', to='courses.course')),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='ToolKey',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('secret_pem', models.TextField()),
                ('public_pem', models.TextField()),
                ('signs_from', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='User',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('password', models.CharField(max_length=128, verbose_name='password')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('is_superuser', models.BooleanField(default=False, help_text='Designates that this user has all permissions without explicitly assigning them.', verbose_name='superuser status')),
                ('username', models.CharField(error_messages={'unique': 'A user with that username already exists.'}, help_text='Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.', max_length=150, unique=True, validators=[django.contrib.auth.validators.UnicodeUsernameValidator()], verbose_name='username')),
                ('first_name', models.CharField(blank=True, max_length=150, verbose_name='first name')),
                ('last_name', models.CharField(blank=True, max_length=150, verbose_name='last name')),
                ('email', models.EmailField(blank=True, max_length=254, verbose_name='email address')),
                ('is_staff', models.BooleanField(default=False, help_text='Designates whether the user can log into this admin site.', verbose_name='staff status')),
                ('is_active', models.BooleanField(default=True, help_text='Designates whether this user should be treated as active. Unselect this instead of deleting accounts.', verbose_name='active')),
                ('date_joined', models.DateTimeField(default=django.utils.timezone.now, verbose_name='date joined')),
                ('name', models.CharField(blank=True, max_length=200)),
                ('language', models.CharField(blank=True, max_length=8)),
                ('code_language', models.CharField(default='python', max_length=16)),
                ('can_create_courses', models.BooleanField(default=False)),
                ('groups', models.ManyToManyField(blank=True, help_text='The groups this user belongs to. A user will get all permissions granted to each of their groups.', related_name='user_set', related_query_name='user', to='auth.group', verbose_name='groups')),
                ('user_permissions', models.ManyToManyField(blank=True, help_text='Specific permissions for this user.', related_name='user_set', related_query_name='user', to='auth.permission', verbose_name='user permissions')),
            ],
            options={
                'verbose_name': 'user',
                'verbose_name_plural': 'users',
                'abstract': False,
            },
            managers=[
                ('objects', django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name='AddressCount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('address', models.CharField(max_length=64)),
                ('action', models.CharField(max_length=32)),
                ('expires_at', models.DateTimeField()),
            ],
            options={
                'indexes': [models.Index(fields=['address', 'action', 'expires_at'], name='courses_add_address_cf00cf_idx')],
            },
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=200)),
                ('is_published', models.BooleanField(default=True)),
                ('opens_at', models.DateTimeField(blank=True, null=True)),
                ('due_at', models.DateTimeField(blank=True, null=True)),
                ('late_days', models.PositiveSmallIntegerField(default=0, help_text='How long late work is taken.')),
                ('late_percent_per_day', models.PositiveSmallIntegerField(default=10, help_text='For each day or part of one.')),
                ('max_attempts', models.PositiveSmallIntegerField(blank=True, default=3, null=True)),
                ('counting', models.CharField(choices=[('best', 'The best attempt'), ('last', 'The last attempt')], default='best', max_length=8)),
                ('uses_variants', models.BooleanField(default=True)),
                ('shows_hints', models.BooleanField(default=True)),
                ('feedback_release', models.CharField(choices=[('at-once', 'At once'), ('after-close', 'When nobody can submit any more'), ('never', 'Never')], default='at-once', max_length=16)),
                ('solution_release', models.CharField(choices=[('after-close', 'When nobody can submit any more'), ('never', 'Never')], default='after-close', max_length=16)),
                ('course', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='courses.course')),
            ],
        ),
        migrations.CreateModel(
            name='Listing',
            fields=[
                ('enrolment', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='listing', serialize=False, to='courses.enrolment')),
                ('name', models.CharField(max_length=200)),
            ],
        ),
        migrations.AddField(
            model_name='enrolment',
            name='user',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='enrolments', to=settings.AUTH_USER_MODEL),
        ),
        migrations.CreateModel(
            name='Exercise',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.CharField(help_text='lesson/id', max_length=200)),
                ('position', models.PositiveIntegerField(help_text='Through the whole course.')),
                ('title', models.CharField(max_length=200)),
                ('texts', models.JSONField(default=dict, help_text="The author's wording, by language.")),
                ('language', models.CharField(default='en', help_text='Of the original.', max_length=8)),
                ('taught_at', models.CharField(blank=True, help_text='The anchor of a heading in the lesson.', max_length=200)),
                ('variant_count', models.PositiveIntegerField(default=0, help_text='In each pool: practice and assessed.')),
                ('variant_group', models.CharField(help_text='A learner has one variant number for a whole group.', max_length=200)),
                ('varies_in_lesson', models.BooleanField(default=False)),
                ('is_retired', models.BooleanField(default=False)),
                ('is_dropped', models.BooleanField(default=False, help_text="Left out of everybody's total.")),
                ('course', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='exercises', to='courses.course')),
                ('lesson', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='exercises', to='courses.lesson')),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField(default=0)),
                ('points', models.DecimalField(decimal_places=2, default=1, max_digits=7)),
                ('is_dropped', models.BooleanField(default=False)),
                ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='courses.assignment')),
                ('exercise', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='courses.exercise')),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(help_text='The dotted path of the function that does it.', max_length=200)),
                ('payload_json', models.TextField(help_text="Text, because PostgreSQL's JSON refuses NUL.")),
                ('result_json', models.TextField(default='null')),
                ('priority', models.PositiveSmallIntegerField(choices=[(0, 'Live'), (1, 'Background')], default=0)),
                ('state', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('set-aside', 'Set Aside')], default='queued', max_length=16)),
                ('run_number', models.PositiveIntegerField(default=0)),
                ('failures', models.PositiveIntegerField(default=0)),
                ('error', models.TextField(blank=True, help_text='The last failure.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('turn_at', models.DateTimeField(default=django.utils.timezone.now, help_text='Its place in the line.')),
                ('not_before', models.DateTimeField(null=True)),
                ('started_at', models.DateTimeField(null=True)),
                ('lease_ends_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('owner', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='courses.enrolment')),
            ],
        ),
        migrations.CreateModel(
            name='StoredLesson',
            fields=[
                ('lesson', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='courses.lesson')),
                ('body', models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name='enrolment',
            name='last_lesson',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='courses.lesson'),
        ),
        migrations.CreateModel(
            name='Link',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('deployment_id', models.CharField(max_length=255)),
                ('context_id', models.CharField(max_length=255)),
                ('title', models.CharField(max_length=200)),
                ('members_url', models.CharField(blank=True, max_length=1000)),
                ('line_items_url', models.CharField(blank=True, max_length=1000)),
                ('scopes', models.JSONField(default=list, help_text='What the platform allows in its gradebook.')),
                ('launched_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('synced_at', models.DateTimeField(null=True)),
                ('sync_error', models.TextField(blank=True)),
                ('sync_failures', models.PositiveIntegerField(default=0)),
                ('course', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='lms_links', to='courses.course')),
            ],
        ),
        migrations.CreateModel(
            name='LineItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.CharField(max_length=1000)),
                ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='line_items', to='courses.assignment')),
                ('link', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='line_items', to='courses.link')),
            ],
        ),
        migrations.CreateModel(
            name='MarkChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('before', models.FloatField(null=True)),
                ('after', models.FloatField(null=True)),
                ('cause', models.CharField(max_length=32)),
                ('comment', models.TextField(blank=True)),
                ('changed_at', models.DateTimeField()),
                ('actor', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('enrolment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='courses.enrolment')),
                ('exercise', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='courses.exercise')),
                ('item', models.ForeignKey(help_text='None: practice.', null=True, on_delete=django.db.models.deletion.CASCADE, to='courses.item')),
            ],
        ),
        migrations.CreateModel(
            name='Member',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('subject', models.CharField(max_length=255)),
                ('role', models.PositiveSmallIntegerField(choices=[(1, 'Learner'), (2, 'Teaching assistant'), (3, 'Instructor')])),
                ('has_left', models.BooleanField(default=False)),
                ('enrolment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='lms_members', to='courses.enrolment')),
                ('link', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='members', to='courses.link')),
            ],
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('earned', models.DecimalField(decimal_places=2, help_text='None: clear the mark.', max_digits=12, null=True)),
                ('possible', models.DecimalField(decimal_places=2, max_digits=12, null=True)),
                ('is_sent', models.BooleanField(default=False)),
                ('stamped_at', models.DateTimeField(help_text='The timestamp of the last try.', null=True)),
                ('failures', models.PositiveIntegerField(default=0)),
                ('error', models.TextField(blank=True)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('line_item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='courses.lineitem')),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='courses.member')),
            ],
        ),
        migrations.CreateModel(
            name='Override',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fraction', models.FloatField()),
                ('comment', models.TextField(blank=True, help_text='Shown to the learner.')),
                ('enrolment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='courses.enrolment')),
                ('exercise', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='courses.exercise')),
                ('item', models.ForeignKey(help_text='None: practice.', null=True, on_delete=django.db.models.deletion.CASCADE, to='courses.item')),
            ],
        ),
        migrations.CreateModel(
            name='Platform',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('issuer', models.CharField(max_length=255)),
                ('client_id', models.CharField(max_length=255)),
                ('deployment_ids', models.TextField(blank=True, help_text='One a line.')),
                ('auth_url', models.CharField(max_length=1000)),
                ('token_url', models.CharField(max_length=1000)),
                ('token_audience', models.CharField(blank=True, max_length=1000)),
                ('key_set_url', models.CharField(max_length=1000)),
                ('is_active', models.BooleanField(default=True)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('issuer', 'client_id'), name='one_platform_a_client')],
            },
        ),
        migrations.AddField(
            model_name='link',
            name='platform',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='links', to='courses.platform'),
        ),
        migrations.CreateModel(
            name='Remarking',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('stage', models.CharField(choices=[('judging', 'Marking'), ('ready', 'Ready to apply'), ('applying', 'Applying'), ('applied', 'Applied'), ('discarded', 'Discarded'), ('outdated', 'Overtaken by another correction')], default='judging', max_length=16)),
                ('version', models.PositiveIntegerField(help_text='The content version that its proposals are known to follow.')),
                ('last_submission', models.BigIntegerField(help_text='Later ones were marked against the correction already.')),
                ('total', models.PositiveIntegerField()),
                ('judged', models.PositiveIntegerField(default=0)),
                ('skipped', models.PositiveIntegerField(default=0, help_text='Could not be marked, and keep their verdicts.')),
                ('applied', models.PositiveIntegerField(default=0)),
                ('reached_enrolment', models.BigIntegerField(default=0)),
                ('reached_exercise', models.BigIntegerField(default=0)),
                ('started_at', models.DateTimeField(auto_now_add=True)),
                ('actor', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('course', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='remarkings', to='courses.course')),
                ('exercise', models.ForeignKey(help_text='None: all that corrections left behind.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='courses.exercise')),
                ('job', models.ForeignKey(help_text='Its next slice.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='courses.job')),
            ],
        ),
        migrations.CreateModel(
            name='ProposedChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('before', models.FloatField(null=True)),
                ('after', models.FloatField(null=True)),
                ('direction', models.SmallIntegerField(help_text='-1 down, 1 up, 0 where an override holds the mark.')),
                ('enrolment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='courses.enrolment')),
                ('exercise', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='courses.exercise')),
                ('item', models.ForeignKey(help_text='None: practice.', null=True, on_delete=django.db.models.deletion.CASCADE, to='courses.item')),
                ('remarking', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='changes', to='courses.remarking')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(help_text="The author's, for the messages.", max_length=8)),
                ('origin', models.CharField(choices=[('bundled', 'The bundled course'), ('copy', "Last term's course"), ('data', 'Your own data'), ('zip', 'A zip of a course folder'), ('edit', 'An edit')], max_length=16)),
                ('name', models.TextField(blank=True, help_text='Of the upload, or the path of the edited file.')),
                ('given', models.BinaryField(default=b'', help_text='The upload, or the edited text.')),
                ('drafted', models.BinaryField(default=b'', help_text='The folder that was drafted from data, zipped.')),
                ('options', models.JSONField(default=dict, help_text='The other fields of the form.')),
                ('base_version', models.PositiveIntegerField(default=0, help_text='The content version that the author started from.')),
                ('checked_version', models.PositiveIntegerField(default=0, help_text='The one that the report compares with.')),
                ('step', models.CharField(choices=[('checking', 'Being checked'), ('faulty', 'There are faults to mend'), ('clashing', 'Somebody else has changed this file'), ('ready', 'Ready to publish'), ('publishing', 'Being published'), ('published', 'Published')], default='checking', max_length=16)),
                ('percent_done', models.PositiveSmallIntegerField(default=0)),
                ('report_json', models.TextField(default='{}', help_text="Text, because PostgreSQL's JSON refuses NUL.")),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='revisions', to=settings.AUTH_USER_MODEL)),
                ('course', models.ForeignKey(help_text='None: new.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='revisions', to='courses.course')),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='courses.job')),
            ],
        ),
        migrations.CreateModel(
            name='Score',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fraction', models.FloatField(help_text='Of the points, after any penalty or override.')),
                ('unpenalised', models.FloatField(help_text="The counted submission's own score.")),
                ('counted_id', models.BigIntegerField(help_text='The submission that counts.', null=True)),
                ('first_score', models.FloatField(null=True)),
                ('attempts', models.PositiveIntegerField()),
                ('variant', models.PositiveIntegerField(default=0)),
                ('is_late', models.BooleanField(default=False)),
                ('is_overridden', models.BooleanField(default=False)),
                ('is_waiting', models.BooleanField(default=False, help_text='A submission is still to be marked.')),
                ('last_received_at', models.DateTimeField(null=True)),
                ('enrolment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='courses.enrolment')),
                ('exercise', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='courses.exercise')),
                ('item', models.ForeignKey(help_text='None: practice.', null=True, on_delete=django.db.models.deletion.CASCADE, to='courses.item')),
            ],
        ),
        migrations.CreateModel(
            name='SignInLink',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.PositiveSmallIntegerField(choices=[(1, 'Learner'), (2, 'Teaching assistant'), (3, 'Instructor')])),
                ('token_digest', models.CharField(max_length=64, unique=True)),
                ('expires_at', models.DateTimeField()),
                ('account', models.ForeignKey(help_text='None: a first sign-in.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('enrolment', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='link', to='courses.enrolment')),
                ('made_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='courses.enrolment')),
            ],
        ),
        migrations.CreateModel(
            name='StoredDisplay',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('digest', models.CharField(max_length=64)),
                ('body', models.TextField()),
                ('lesson', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='displays', to='courses.lesson')),
            ],
        ),
        migrations.CreateModel(
            name='StoredFigure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('edition', models.CharField(help_text='The width and the wording that it was drawn with.', max_length=100)),
                ('svg', models.TextField()),
                ('display', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='figures', to='courses.storeddisplay')),
            ],
        ),
        migrations.CreateModel(
            name='StoredQuestion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('variant', models.PositiveIntegerField()),
                ('version', models.PositiveIntegerField(help_text='The content version that brought it.')),
                ('is_current', models.BooleanField(default=True)),
                ('digest', models.CharField(max_length=64)),
                ('body', models.TextField()),
                ('exercise', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='questions', to='courses.exercise')),
            ],
        ),
        migrations.CreateModel(
            name='Submission',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('variant', models.PositiveIntegerField()),
                ('answers', models.TextField(help_text='JSON, by part. Escaped, because PostgreSQL refuses NUL.')),
                ('locale', models.CharField(max_length=8)),
                ('token', models.CharField(max_length=64)),
                ('received_at', models.DateTimeField()),
                ('is_withheld', models.BooleanField(default=False, help_text='Feedback was being withheld when it was received.')),
                ('is_free', models.BooleanField(default=False, help_text='It spent no attempt at first, so it never will.')),
                ('status', models.CharField(default='pending', max_length=16)),
                ('score', models.FloatField(default=0)),
                ('diagnosis', models.CharField(blank=True, max_length=64)),
                ('read_as', models.CharField(blank=True, max_length=200)),
                ('enrolment', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='submissions', to='courses.enrolment')),
                ('exercise', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='submissions', to='courses.exercise')),
                ('item', models.ForeignKey(help_text='None: practice.', null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='submissions', to='courses.item')),
                ('question', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='courses.storedquestion')),
            ],
        ),
        migrations.CreateModel(
            name='StoredVerdict',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('body', models.TextField()),
                ('marked_at', models.DateTimeField()),
                ('marked_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('question', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='courses.storedquestion')),
                ('submission', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='verdicts', to='courses.submission')),
            ],
        ),
        migrations.CreateModel(
            name='Proposal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('body', models.TextField()),
                ('batch', models.PositiveIntegerField(help_text="A batch holds all of a learner's work on an exercise, or none.")),
                ('remarking', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='proposals', to='courses.remarking')),
                ('question', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='courses.storedquestion')),
                ('submission', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='courses.submission')),
            ],
        ),
        migrations.AddField(
            model_name='job',
            name='submission',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='courses.submission'),
        ),
        migrations.CreateModel(
            name='ContentVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('archive', models.BinaryField()),
                ('digest', models.CharField(max_length=64)),
                ('loaded_at', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('course', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='courses.course')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('course', 'number'), name='one_version_a_number')],
            },
        ),
        migrations.CreateModel(
            name='DataSet',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(help_text="The file's stem, by which code calls the table.", max_length=200)),
                ('csv', models.TextField(help_text='Commas, decimal points and UTF-8, however the author saved it.')),
                ('credit', models.TextField(blank=True)),
                ('texts', models.JSONField(default=dict, help_text='Title, by language.')),
                ('language', models.CharField(default='en', help_text='Of the original.', max_length=8)),
                ('is_draft', models.BooleanField(default=False, help_text='Only draft lessons use it.')),
                ('course', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='data_sets', to='courses.course')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('course', 'name'), name='one_data_set_a_name')],
            },
        ),
        migrations.CreateModel(
            name='Allotment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('variant_group', models.CharField(max_length=200)),
                ('variant', models.PositiveIntegerField()),
                ('assignment', models.ForeignKey(help_text='None: practice.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='courses.assignment')),
                ('enrolment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='allotments', to='courses.enrolment')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('enrolment', 'variant_group', 'assignment'), name='one_assessed_variant'), models.UniqueConstraint(condition=models.Q(('assignment', None)), fields=('enrolment', 'variant_group'), name='one_practice_variant')],
            },
        ),
        migrations.CreateModel(
            name='Extension',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('due_at', models.DateTimeField(blank=True, null=True)),
                ('extra_attempts', models.PositiveSmallIntegerField(default=0)),
                ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='extensions', to='courses.assignment')),
                ('enrolment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='extensions', to='courses.enrolment')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('assignment', 'enrolment'), name='one_extension_a_learner')],
            },
        ),
        migrations.CreateModel(
            name='Identity',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('issuer', models.CharField(max_length=255)),
                ('subject', models.CharField(max_length=255)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='lms_identities', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('issuer', 'subject'), name='one_account_a_subject')],
            },
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('assignment', 'exercise'), name='one_item_an_exercise'),
        ),
        migrations.AddConstraint(
            model_name='lesson',
            constraint=models.UniqueConstraint(fields=('course', 'slug'), name='one_lesson_a_slug'),
        ),
        migrations.AddConstraint(
            model_name='exercise',
            constraint=models.UniqueConstraint(fields=('course', 'slug'), name='one_exercise_a_slug'),
        ),
        migrations.AddConstraint(
            model_name='enrolment',
            constraint=models.UniqueConstraint(fields=('course', 'user'), name='one_place_a_course'),
        ),
        migrations.AddIndex(
            model_name='markchange',
            index=models.Index(fields=['enrolment', 'cause'], name='courses_mar_enrolme_b27622_idx'),
        ),
        migrations.AddConstraint(
            model_name='member',
            constraint=models.UniqueConstraint(fields=('link', 'subject'), name='one_member_a_subject'),
        ),
        migrations.AddConstraint(
            model_name='member',
            constraint=models.UniqueConstraint(fields=('link', 'enrolment'), name='one_member_a_place'),
        ),
        migrations.AddConstraint(
            model_name='delivery',
            constraint=models.UniqueConstraint(fields=('line_item', 'member'), name='one_delivery_a_learner'),
        ),
        migrations.AddConstraint(
            model_name='override',
            constraint=models.UniqueConstraint(fields=('enrolment', 'item'), name='one_override_an_item'),
        ),
        migrations.AddConstraint(
            model_name='override',
            constraint=models.UniqueConstraint(condition=models.Q(('item', None)), fields=('enrolment', 'exercise'), name='one_practice_override'),
        ),
        migrations.AddConstraint(
            model_name='link',
            constraint=models.UniqueConstraint(fields=('platform', 'deployment_id', 'context_id'), name='one_link_a_context'),
        ),
        migrations.AddConstraint(
            model_name='remarking',
            constraint=models.UniqueConstraint(condition=models.Q(('stage__in', ['judging', 'ready', 'applying'])), fields=('course',), name='one_remarking_under_way'),
        ),
        migrations.AddIndex(
            model_name='score',
            index=models.Index(fields=['exercise', 'item', 'enrolment', 'counted_id', 'unpenalised', 'first_score', 'attempts'], name='scores_by_exercise'),
        ),
        migrations.AddIndex(
            model_name='score',
            index=models.Index(fields=['enrolment', 'item', 'exercise', 'counted_id', 'fraction', 'first_score', 'last_received_at'], name='scores_by_learner'),
        ),
        migrations.AddIndex(
            model_name='score',
            index=models.Index(condition=models.Q(('attempts__gte', 3), ('is_overridden', False), ('is_waiting', False), ('unpenalised__lt', 1)), fields=['exercise', 'item', 'enrolment'], name='stuck_scores'),
        ),
        migrations.AddIndex(
            model_name='score',
            index=models.Index(condition=models.Q(('is_waiting', True)), fields=['enrolment'], name='waiting_scores'),
        ),
        migrations.AddConstraint(
            model_name='score',
            constraint=models.UniqueConstraint(fields=('enrolment', 'item'), name='one_score_an_item'),
        ),
        migrations.AddConstraint(
            model_name='score',
            constraint=models.UniqueConstraint(condition=models.Q(('item', None)), fields=('enrolment', 'exercise'), name='one_practice_score'),
        ),
        migrations.AddConstraint(
            model_name='storeddisplay',
            constraint=models.UniqueConstraint(fields=('lesson', 'name'), name='one_display_a_name'),
        ),
        migrations.AddConstraint(
            model_name='storedfigure',
            constraint=models.UniqueConstraint(fields=('display', 'edition'), name='one_figure_an_edition'),
        ),
        migrations.AddConstraint(
            model_name='storedquestion',
            constraint=models.UniqueConstraint(condition=models.Q(('is_current', True)), fields=('exercise', 'variant'), name='one_current_question'),
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(fields=['enrolment', 'exercise'], name='courses_sub_enrolme_24b2fe_idx'),
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(fields=['exercise', 'status'], name='courses_sub_exercis_a61749_idx'),
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(condition=models.Q(('diagnosis__gt', '')), fields=['exercise', 'item', 'diagnosis', 'enrolment', 'status'], name='diagnosed_submissions'),
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(condition=models.Q(('status', 'unmarked')), fields=['status'], name='unmarked_submissions'),
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(condition=models.Q(('status', 'pending')), fields=['received_at'], name='pending_submissions'),
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(condition=models.Q(('status', 'error')), fields=['received_at'], name='failed_submissions'),
        ),
        migrations.AddConstraint(
            model_name='submission',
            constraint=models.UniqueConstraint(fields=('enrolment', 'token'), name='one_submission_a_token'),
        ),
        migrations.AddIndex(
            model_name='proposal',
            index=models.Index(fields=['remarking', 'batch'], name='courses_pro_remarki_fd2126_idx'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['state', 'priority', 'turn_at', 'id'], name='courses_job_state_221afe_idx'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['finished_at'], name='courses_job_finishe_068d7f_idx'),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(condition=models.Q(('state', 'running')), fields=('owner', 'priority'), name='one_running_job_a_learner'),
        ),
    ]
