groups:
  Code and computing:
    definition: Writing and understanding programs, and knowing how computers work.

capabilities:
  Programming:
    group: Code and computing
    definition: Write, fix or trace the code of a program.
    media: [none]
    examples:
      - Write a Python function that returns the longest word in a string.
      - Implement binary search on a sorted array of integers.
      - Complete the function so that it passes the unit tests.
      - What does this code print?
      - "def f(items): return [x * 2 for x in items if x] What does f([1, 0, 3]) return?"
      - "def g(text, n): result = text.split() return result[:n] assert g('a b c', 2) == ??"
      - "for (int i = 0; i < n; i++) { total += a[i]; } What is the value of total afterwards?"
      - Find an input for which the function returns the given output.
      - Why does this program raise an index error, and how can the bug be fixed?
      - Write an SQL query that lists the customers with more than three orders.
      - Give a regular expression that matches a date.
      - Refactor this JavaScript class to use async calls.
      - Which shell command finds all files larger than a megabyte?
      - Read n and a list of numbers from standard input and print the answer for each test case.
      - Produce the HTML and CSS for this page.
      - This loop never terminates.
  Computer science:
    group: Code and computing
    definition: Know algorithms, computer systems, networks, security and machine learning.
    media: [none]
    examples:
      - What is the worst-case time complexity of quicksort?
      - Which data structure supports insertion and lookup in constant time?
      - Which of these languages is context-free but not regular?
      - How many page faults occur under least-recently-used replacement?
      - What is the hit rate of a direct-mapped cache with 64 blocks?
      - Convert the decimal number 77 to binary and hexadecimal.
      - Which layer of the network stack does TCP belong to?
      - How can two processes that share a lock end in deadlock?
      - What does a compiler do during parsing?
      - Which normal form does this database relation satisfy?
      - How does a buffer overflow let an attacker run code?
      - Which property must a secure hash function or cipher have?
      - Why does regularization reduce overfitting in a neural network?
      - Which classifier has higher variance, a deep decision tree or logistic regression?
      - What is the entropy of the source, and the capacity of the channel in bits?
      - Explain how gradient descent trains a model.
      - A stack is a last-in, first-out structure.
