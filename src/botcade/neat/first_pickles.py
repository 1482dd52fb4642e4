"""A whole Population as botcade 0.1 pickled it, when one `evolution` held all its parts."""

from typing import Any

from botcade.core.errors import InputError
from botcade.neat.generation import Generation
from botcade.neat.indexer import Indexer
from botcade.neat.reproduction import DefaultReproduction
from botcade.neat.species import Census, DefaultSpeciesSet, Species
from botcade.neat.stagnation import DefaultStagnation


def as_it_is_now(state: dict[str, Any], population: Any) -> dict[str, Any]:
    """The attributes for `population`, from those that were pickled."""
    state = dict(state)
    config, reporters, old = state["config"], state["reporters"], vars(state.pop("evolution"))
    if not hasattr(state["species"], "species"):
        raise InputError("a species set that botcade 0.1 pickled opens only within its Population")
    reporters.population = population

    members = Generation(old["keys"], state.pop("_cohort"), config.genome_type)
    genomes = state.pop("_genomes")
    if genomes is not None:
        members = Generation.of({genome.key: genome for genome in genomes})
    species = [Species(stats.key, stats.created) for stats in old["niches"]]
    for one, stats in zip(species, old["niches"], strict=True):
        history = state["species"].species[one.key].fitness_history
        vars(one).update(vars(stats), fitness_history=history)
    species_set = DefaultSpeciesSet(config.species_set_config, reporters)
    species_set._adopt(Census(members, species, old["species_of"]))
    species_set.indexer = Indexer(old["_next_species"])
    species_set._thresholds = old["given"].compatibility_threshold, old["threshold"]

    stagnation = DefaultStagnation(config.stagnation_config, reporters)
    reproduction = DefaultReproduction(config.reproduction_config, reporters, stagnation)
    progress = {name: old[f"_{name}"] for name in ("next_genome", "next_node", "record")}
    reproduction._resume(progress | {"random_state": old["_generator"][0]})
    by_key = state.pop("_by_key")
    now = members if by_key is None or members.matches(by_key) else Generation.of(by_key)
    return state | {"species": species_set, "reproduction": reproduction, "_members": now}
