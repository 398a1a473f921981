"""Names of the simulated learners."""

ANIMALS = (
    "Aardvark Albatross Alpaca Anteater Armadillo Axolotl Badger Barnacle Beaver Bison Capybara Chameleon Chinchilla "
    "Cormorant Cuttlefish Dormouse Dugong Echidna Emu Ferret Flamingo Gazelle Gecko Gibbon Hedgehog Ibex Iguana "
    "Jackdaw Jellyfish Koala Lemur Limpet Llama Lobster Manatee Marmot Meerkat Mongoose Narwhal Newt Ocelot Octopus "
    "Okapi Otter Pangolin Pelican Platypus Puffin Quokka Raccoon Seahorse Sloth Starfish Tapir Tortoise Toucan "
    "Walrus Wombat Yak Zebra"
)
NAMES = [f"Simulated {animal}" for animal in ANIMALS.split()]
