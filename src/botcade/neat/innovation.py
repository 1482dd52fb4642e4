"""neat-python's counter of innovations, for programs that number their own."""


class InnovationTracker:
    """Gives the same mutation the same number until `reset_generation`.

    botcade's own genes do not need one: a connection's number follows from its two nodes.
    """

    def __init__(self, start_number: int = 0) -> None:
        self.global_counter = start_number
        self.generation_innovations: dict[tuple[int, int, str], int] = {}

    def get_innovation_number(
        self, input_node: int, output_node: int, mutation_type: str = "add_connection"
    ) -> int:
        known, mutation = self.generation_innovations, (input_node, output_node, mutation_type)
        if mutation not in known:
            known[mutation] = self.global_counter = self.global_counter + 1
        return known[mutation]

    def reset_generation(self) -> None:
        self.generation_innovations.clear()

    def get_current_innovation_number(self) -> int:
        return self.global_counter

    def __repr__(self) -> str:
        return f"InnovationTracker(global_counter={self.global_counter})"
