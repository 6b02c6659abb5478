groups:
  Logic and puzzles:
    definition: Drawing conclusions from premises, finding patterns, and solving puzzles by their rules.

capabilities:
  Logical reasoning:
    group: Logic and puzzles
    definition: Deduce what follows from premises or clues, or find the rule of a pattern.
    examples:
      - All painters are dreamers and some dreamers are poor. What follows?
      - If it rains, the match is cancelled. The match took place. What can be concluded?
      - Is this argument valid or invalid?
      - Which of the following must be true if the statements above are true?
      - Which assumption does the argument depend on?
      - Which fact would weaken the conclusion most?
      - Translate the sentence into predicate logic.
      - Use a truth table to decide whether the two formulas are equivalent.
      - Knights always tell the truth and knaves always lie. Who is the knave?
      - Ann sits left of Ben, and Cem is not at the end. Who sits in the middle?
      - Five houses each have an owner, a colour and a pet. Use the clues to find who owns the <animal>.
      - Which figure comes next in the sequence?
      - Which option completes the pattern in the matrix?
      - Which shape is the odd one out?
      - <name> lays <count> cards in a row and swaps them by these rules. Which order could result?
      - <name> colours the cells of a table so that each row meets its clue. Which table is right?
      - <name> hid a coin in one of <count> boxes, and only one label is true. Where is it?
      - What number continues the series 2, 6, 12, 20?
      - The first figure is to the second as the third is to which?
      - Find the rule that turns each input grid into its output.
      - Solve this IQ test item.
      - Work out the pattern among the pictures, and choose the one that continues it.
      - No reptile has fur, so no snake has fur.
  Puzzle solving:
    group: Logic and puzzles
    definition: Apply the rules of a puzzle or game to find its outcome, or the fewest moves that solve it.
    examples:
      - What is the minimum number of moves needed to solve the puzzle?
      - How many steps does it take at least to get from the starting configuration to the final one?
      - Disks are moved one at a time between three pegs, and never onto a smaller disk. How many moves are required?
      - Tiles slide into the empty cell of the board. Which position results after these moves?
      - You have jugs of 3, 5 and 8 litres and may pour from one to another. Can you measure out 4?
      - Can the board with two squares removed be covered exactly by dominoes?
      - Place the remaining queens on the chessboard so that no two attack each other.
      - Which move gives checkmate in this position?
      - Two players take turns removing stones. Who wins with the best play?
      - Which number goes in the marked cell of the sudoku?
      - The faces of the puzzle cube are turned in this sequence. Which colour ends up on top?
      - A wheel with prizes is spun by the given angle. On which segment does the arrow stop?
      - The grid is a maze with walls and empty cells. How many turns does the best solution have?
      - A box is pushed across a warehouse grid according to these rules. What is the fewest number of pushes?
      - Each minute the cells of the grid change by the following rule. When will all have changed?
      - Move one matchstick to make the equation true.
      - Which pieces fit together to form the square?
      - <name> has tiles of one shape. What is the largest number that fit on the board without overlapping?
      - <name> puts counters on a grid so that no two touch. At most how many can be placed?
      - <name> laid several sheets on top of each other to get this picture. Which one was left over?
      - How should the farmer ferry the wolf, the goat and the cabbage across the river?
      - The rules of the game are as follows. What is the final state?
