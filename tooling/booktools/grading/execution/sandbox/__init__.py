"""The only part of the tooling that students' code can see. It holds no secret."""
