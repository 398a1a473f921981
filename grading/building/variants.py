"""Draw the variants of an exercise, together with those of any exercises that are `same_as` it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from grading.building import key_rules, script_variants
from grading.building.conclusions import ConclusionBalancer
from grading.building.displays import DisplayPlan, VariantDisplays
from grading.building.plans import Path, Plan, get_exercise_path
from grading.building.pools import VariantPool, get_data_identity
from grading.core.factors import hash_factors
from grading.core.schema import Cell, FatalSpecError, SpecError, add_error_path, create_unknown_name_error
from grading.draws.context import BuildContext
from grading.draws.values import draw_values, get_default_values
from grading.kinds import get_kind
from grading.questions import ASSESSED_BASE, Part, Question
from grading.sources import rules
from grading.sources.base import SourceId, VariantInputs
from grading.sources.datasets import Dataset, DrawnDataset, get_stem
from grading.sources.resampling import Resampler, resample_clusters
from grading.sources.shuffling import ShuffledDataset
from grading.specs import NOTHING_VARIES, ExerciseSpec, VariantsSpec

# With few values to draw from, variants within a pool may repeat after this many draws. The two pools never overlap.
_MAX_DISTINCT_DRAWS = 40
# After this many draws, accept a saturated key rather than fail to load the course.
_MAX_UNSATURATED_DRAWS = 100


class ExerciseBuilder:
    """One exercise, with its variant 0."""

    def __init__(
        self,
        lesson_id: str,
        spec: ExerciseSpec,
        plan: Plan,
        source: Dataset,
        display_plan: DisplayPlan | None = None,
        path: Path = (),
    ) -> None:
        self.id, self.spec, self.plan, self.path = (
            f"{lesson_id}/{spec.id}",
            spec,
            plan,
            path or get_exercise_path(plan.lesson, spec),
        )
        self._display_plan = display_plan
        self._parts = [(part.id, part.kind_name, part.weight, part.kind_spec) for part in spec.all_parts]
        self.context = BuildContext(self.plan, source, get_default_draw(self.plan.variants, self.path))
        parts = self.build_parts(self.context)
        self.fingerprint = ""  # It depends on what building the question uses.
        original = self.build_question(self.context, parts)
        display_logic = display_plan.dump_logic(original.tables) if display_plan else None
        self.fingerprint = self.plan.compute_fingerprint(
            spec, self.context.sources_used, self.context.values_used, display_logic
        )
        self.fingerprint += script_variants.hash_input_files(self.context)
        self.fingerprint += hash_factors(original.factors)
        self.original = replace(original, fingerprint=self.fingerprint)

    def build_parts(self, context: BuildContext) -> tuple[Part, ...]:
        if self.plan.script:
            with add_error_path(*self.path, "script", is_absolute=True):
                context.get_script(None)
        parts = []
        for index, (part_id, kind_name, weight, spec) in enumerate(self._parts):
            context.part_id = part_id
            with add_error_path(
                *self.path, *(("parts", index) if self.spec.parts else ()), kind_name, is_absolute=True
            ):
                parts.append(Part(part_id, kind_name, weight, get_kind(kind_name).build_key(spec, context)))
        return tuple(parts)

    def build_question(self, context: BuildContext, parts: tuple[Part, ...]) -> Question:
        values = {name: context.get_value(name) for name in sorted({*self.plan.rendered_names, *context.draw})}
        displays = self._display_plan.compute_displays(context, parts) if self._display_plan else VariantDisplays()
        own_data = context.dataset is not context.dataset.source or context.has_generated_tables
        tables = context.get_csv_tables() | {get_stem(file): context.dataset.get_csv(file) for file in displays.files}
        return Question(
            self.id,
            context.variant,
            parts,
            values,
            tables,
            dict(context.draw),
            own_data,
            self.fingerprint,
            script_seed=context.dataset.variant.seed,
            factors=context.get_table_factors(),
            script_digest=script_variants.hash_results(context),
            displays=displays.bodies,
        )

    def can_reuse(self, stored: Question) -> bool:
        same_data = stored.own_data or stored.tables == self.original.tables
        return stored.fingerprint == self.fingerprint and same_data


class VariantGroup:
    def __init__(self, members: Sequence[ExerciseBuilder], stored: Mapping[tuple[str, int], Question]) -> None:
        self.members, self.stored = members, stored
        self.leader, self.spec = members[0], members[0].plan.variants
        self.source = self.leader.context.dataset
        count = self.spec.count if self.spec else 0
        self._pools = {is_assessed: VariantPool(is_assessed, count) for is_assessed in (False, True)}
        original_parts = [member.original.parts for member in members] if self.leader.plan.varies_conclusions else []
        self._balancer = ConclusionBalancer(original_parts, self.leader.plan.seed)
        self.simulation_models: dict[str, str] = {}
        self._scripts = {SourceId("script", name) for member in members for name in member.context.scripts_used}
        if self.spec and self.spec.needs_script and not self._scripts:
            raise SpecError((*self.leader.path, "variants"), NOTHING_VARIES, is_absolute=True)
        self._source_ids = list(dict.fromkeys(key for member in members for key in member.context.sources_used))
        self._resamplers = self.source.select_resamplers(self._source_ids)
        if self.spec and self.spec.cluster:
            with add_error_path(*self.leader.path, "variants", "cluster", is_absolute=True):
                self._resamplers |= self._create_cluster_resamplers(self.spec.cluster)
        if self.spec and self.spec.model and self.spec.model not in self.leader.plan.lesson.models:
            with add_error_path(*self.leader.path, "variants", "model", is_absolute=True):
                raise create_unknown_name_error("model", self.spec.model, self.leader.plan.lesson.models)
        if self.spec and self.spec.data == "simulate":
            fits = [fit for member in members for fit in member.context.models_used.values()]
            self.simulation_models = self.leader.plan.get_simulation_models(fits)

    def _create_cluster_resamplers(self, column: str) -> dict[str, Resampler]:
        tables = {file: self.source.get_table(file) for file in self._resamplers}
        if not (files := [file for file, table in tables.items() if column in table]):
            raise create_unknown_name_error("column", column, [name for table in tables.values() for name in table])
        return dict.fromkeys(files, partial(resample_clusters, columns=[column]))

    def generate_questions(self) -> Iterator[Question]:
        for member in self.members:
            stored = self.stored.get((member.id, 0))
            yield stored if stored and member.can_reuse(stored) else member.original
        numbers = self.spec.numbers if self.spec else []
        for variant in numbers:
            questions = self._reuse_stored(variant) or self._draw_variant(variant)
            self._pools[variant > ASSESSED_BASE].add_variant(questions)
            yield from questions
        # Learners keep a variant that the author has since removed, so a correction must reach it too.
        ids = {member.id for member in self.members}
        for variant in sorted({variant for exercise, variant in self.stored if exercise in ids} - {0, *numbers}):
            yield from self._reuse_stored(variant) or ()

    def build_single_variant(self, variant: int) -> list[Question]:
        return self._draw_variant(variant) if variant else [member.original for member in self.members]

    def _create_dataset(
        self, seed: str, inputs: VariantInputs, stored: Mapping[str, str] | None = None, *, shuffle: bool = False
    ) -> Dataset:
        script_inputs = inputs if self._scripts else None
        if self.spec.data != "same" if self.spec else bool(stored):
            # Only the scripts' seed is stored, and a rebuild needs it to resample a file that learners do not get.
            seed = inputs.seed if self._scripts else seed
            if shuffle:
                sources = list(map(self.source.get_spec, self._source_ids))
                return ShuffledDataset(
                    sources, self.source, seed, self.simulation_models, self._resamplers, None, script_inputs
                )
            return DrawnDataset(self.source, seed, self.simulation_models, self._resamplers, stored, script_inputs)
        return self.source.create_variant(inputs) if self._scripts else self.source

    def _draw_values(self, seed: str, stored: Mapping[str, Cell]) -> dict[str, Cell]:
        with add_error_path(*self.leader.path, "variants", is_absolute=True):
            return draw_values(self.spec.draw, self.spec.require, seed, stored) if self.spec else {}

    def _reuse_stored(self, variant: int) -> list[Question] | None:
        """The stored questions, or after an edit new keys for the stored draw. None if that draw is no longer valid."""
        stored = [self.stored.get((member.id, variant)) for member in self.members]
        reusable = [old if old and m.can_reuse(old) else None for m, old in zip(self.members, stored, strict=True)]
        if all(reusable):
            return [question for question in reusable if question]
        previous = [question for question in reversed(stored) if question]  # so that the leader's draw takes precedence
        if not previous:
            return None
        seed = f"{self.leader.plan.seed}/{variant}"
        try:
            draw = self._draw_values(seed, previous[-1].draw)
        except SpecError:
            return None
        script_seed = next(filter(None, (old.script_seed for old in reversed(previous))), "")
        inputs = VariantInputs(variant, script_seed or script_variants.derive_seed(seed), draw)
        tables = {name: csv for old in previous if old.own_data for name, csv in old.tables.items()}
        dataset = self._create_dataset(seed, inputs, tables)
        if dataset is not dataset.source and not previous[-1].own_data:
            return None
        try:
            contexts = [BuildContext(member.plan, dataset, draw, variant) for member in self.members]
            return [
                old or m.build_question(c, m.build_parts(c))
                for old, m, c in zip(reusable, self.members, contexts, strict=True)
            ]
        except FatalSpecError:
            raise
        except SpecError:
            return None

    def _draw_variant(self, variant: int) -> list[Question]:
        reasons: Counter[str] = Counter()
        for attempt in range(self.leader.plan.max_draws):
            seed = f"{self.leader.plan.seed}/{variant}/{attempt}"
            draw = self._draw_values(seed, {})
            inputs = VariantInputs(variant, script_variants.derive_seed(seed), draw)
            dataset = self._create_dataset(seed, inputs, shuffle=self._balancer.should_shuffle(variant, attempt))
            try:
                if self.spec and self.spec.needs_script:
                    script_variants.require_variation(dataset, self._scripts, reasons, (*self.leader.path, "variants"))
                return self._try_draw(variant, dataset, draw, attempt)
            except FatalSpecError:
                raise
            except (rules.DrawRejectedError, SpecError) as rejection:
                reasons[str(rejection)] += 1
        raise SpecError(
            (*self.leader.path, "variants"), rules.format_exhausted_message("a variant", reasons), is_absolute=True
        )

    def _try_draw(self, variant: int, dataset: Dataset, draw: dict[str, Cell], attempt: int) -> list[Question]:
        is_assessed = variant > ASSESSED_BASE
        own_pool, other_pool = self._pools[is_assessed], self._pools[not is_assessed]
        if dataset is self.source:
            is_repeated = other_pool.has_draw(draw) or (attempt < _MAX_DISTINCT_DRAWS and own_pool.has_draw(draw))
            if is_repeated or draw == self.leader.context.draw:
                raise rules.DrawRejectedError("the drawn values are those of the lesson or of the other pool")
        contexts = [BuildContext(member.plan, dataset, draw, variant, member.context) for member in self.members]
        # Most draws are rejected on the fit alone, so check that before building any key.
        for member, context in zip(self.members, contexts, strict=True):
            for model, coefficient in member.context.coefficients_named:
                context.preserve_conclusion(model, coefficient)
        built = []
        for index, (member, context) in enumerate(zip(self.members, contexts, strict=True)):
            built.append(parts := member.build_parts(context))
            if error := next(key_rules.find_key_errors(parts, member.original.parts), None):
                raise rules.DrawRejectedError(error)
            if attempt < _MAX_UNSATURATED_DRAWS and key_rules.is_newly_saturated(parts, member.original.parts):
                raise rules.DrawRejectedError("the key is one unit from 0 or 1")
            if other_pool.shares_answer(index, parts):
                raise rules.DrawRejectedError("a practice answer would be right in an assessed variant")
        self._balancer.check_draw(variant, attempt, built)
        questions = [m.build_question(c, parts) for m, c, parts in zip(self.members, contexts, built, strict=True)]
        if other_pool.has_data(questions):
            raise rules.DrawRejectedError("the data are those of the other pool")
        if self._scripts and get_data_identity(questions) == get_data_identity([m.original for m in self.members]):
            raise rules.DrawRejectedError("the drawn values and the script's results are those of the lesson")
        return questions


def get_default_draw(variants: VariantsSpec | None, exercise_path: Path) -> dict[str, Cell]:
    with add_error_path(*exercise_path, "variants", is_absolute=True):
        return get_default_values(variants.draw, variants.require) if variants else {}
