groups:
  Mathematics:
    definition: Solving problems in arithmetic, algebra, calculus, geometry, probability and statistics.
    aliases: [Math, Maths]

capabilities:
  Arithmetic:
    group: Mathematics
    definition: Calculate with numbers, fractions and percentages, often in a word problem.
    answers: [number]
    examples:
      - Mia has 14 <things> and gives 5 away. How many does she have left?
      - A baker sells 36 rolls a day for $2 each. How much does he earn in a week?
      - Tom buys 3 packs of 8 <things> and shares them equally among 4 friends. How many does each get?
      - A train covers 180 km in 2 hours. How long does it need for 450 km?
      - Lena is twice as old as her brother, who is 6. How old will she be in 5 years?
      - A <thing> costs $40 and is reduced by 15%. What is the new price?
      - Omar reads 20 pages on Monday and 3 times as many on Tuesday. How many pages is that in total?
      - There were 52 <things> at first. After some were sold, 17 remained. How many were sold?
      - How much money does Ana need to buy 4 pens and 2 notebooks?
      - What is 348 divided by 12?
      - What is three quarters of 96?
      - Which number must replace the question mark so that the sum is correct?
      - Each letter stands for a digit in this addition. Which digit is B?
      - Write the numbers 1 to 9 in the circles so that each line has the same sum. Which number is in the middle?
      - What is the remainder when 2^50 is divided by 7?
      - Find the greatest common divisor of 84 and 126.
      - What fraction of the figure is shaded?
      - Round 7.456 to the nearest tenth.
      - Compute 17 * 23 - 45.
      - The product of two odd numbers is odd.
  Algebra and calculus:
    group: Mathematics
    definition: Solve equations, and work with functions, matrices, limits, derivatives and integrals.
    answers: [number]
    examples:
      - Solve 3x + 7 = 22 for x.
      - Find all real roots of $x^2 - 5x + 6 = 0$.
      - If $a + b = 9$ and $ab = 20$, what is $a^2 + b^2$?
      - Simplify the expression $(2x^3 y)^2 / (4xy)$.
      - Factor the polynomial completely.
      - For which values of k does the system of equations have no solution?
      - Let $f(x) = 2x - 1$. What is $f(f(3))$?
      - The graph of the function f is shown. On which interval is it increasing?
      - What is the slope of the line through (1, 2) and (4, 11)?
      - Where is the vertex of the parabola $y = x^2 - 4x$?
      - What is the derivative of $x \sin x$?
      - Evaluate the integral $\int_0^1 x e^x dx$.
      - Find the limit of the sequence as n tends to infinity.
      - Does the series converge, and what is its sum?
      - Solve the differential equation y' + 2y = 0 with y(0) = 1.
      - Find the maximum of the function subject to the constraint.
      - Compute the determinant and the eigenvalues of the matrix.
      - What is the dimension of the vector space spanned by these vectors?
      - What is the order of this element in the cyclic group Z_12?
      - Every finite integral domain is a field.
      - Prove that a continuous function on a compact set is bounded.
      - What is the modulus of the complex number 3 - 4i?
  Geometry:
    group: Mathematics
    definition: Work out the angles, lengths, areas, volumes and kinds of geometric figures.
    answers: [number]
    examples:
      - In triangle ABC, angle A is 50 degrees and AB = AC. Find angle B.
      - In the diagram, $ABCD$ is a square and $M$ is the midpoint of $BC$. What is the length of $AM$?
      - What is the area of the shaded region?
      - A rectangle is divided into four smaller rectangles as shown. What is its perimeter?
      - A circle of radius 5 is inscribed in a square. What is the area between them?
      - As shown in the figure, AB is a diameter of circle O and CD is a tangent. What is the measure of angle ACD?
      - Two parallel lines are cut by a transversal. Find the value of x.
      - What is the size of the marked angle in the regular pentagon?
      - The legs of a right triangle are 6 cm and 8 cm. How long is the hypotenuse?
      - What is the ratio of the area of the small hexagon to that of the large one?
      - Find the volume of a cone with height 9 and base radius 4.
      - What is the surface area of the solid made of unit cubes?
      - How many edges and faces does this polyhedron have?
      - Which net folds into the cube shown?
      - A sheet of paper is folded twice and a corner is cut off. What does it look like unfolded?
      - How many axes of symmetry does the figure have?
      - <name> glues <count> equal cubes together. Which of these solids can be the result?
      - <name> turns the card over and then a quarter turn. Which position does it end in?
      - <name> cuts a square into the pieces shown. Which figure cannot be laid with them?
      - Which shape results when the figure is reflected in the line and rotated by 90 degrees?
      - Is this triangle equilateral, or does it have an obtuse angle?
      - What kind of quadrilateral is this?
      - Are the two triangles similar or congruent?
      - Find the coordinates of the point where the diagonals meet.
      - The diagonals of a rhombus are perpendicular.
  Probability and combinatorics:
    group: Mathematics
    definition: Count arrangements, and work out probabilities and statistics.
    answers: [number]
    examples:
      - Two dice are rolled. What is the probability that their sum is 9?
      - A bag holds 4 <colour> and 6 <colour> marbles. What is the chance of drawing two of one colour?
      - In how many ways can 5 people be seated at a round table?
      - How many different three-digit numbers can be formed from these digits?
      - How many ways are there to colour the regions so that neighbours differ?
      - How many different paths lead from A to B along the lines of the grid?
      - In how many ways can the numbers be placed in the cells of the diagram?
      - How many different results are possible?
      - <name> has <count> <things> and picks two of them. How many ways are there to choose?
      - <name> stacks 3 of 6 different blocks. How many different stacks are possible?
      - How many subsets of a set of 8 elements have an even size?
      - What is the smallest number of socks that guarantees a matching pair?
      - How many edges does a complete graph on 7 vertices have?
      - What is the expected number of tosses until the first head?
      - Let X be a normal random variable with mean 10 and variance 4. Find P(X > 12).
      - Find the mean, median and standard deviation of the data.
      - Construct a 95% confidence interval for the population mean.
      - Should the null hypothesis be rejected at the 5% level of significance?
      - What does a correlation coefficient of 0.8 tell about the regression line?
      - What is the stationary distribution of the Markov chain?
      - Independent events have uncorrelated indicators.
