require 'set'

random = Random.new(7)
words = Array.new(40_000) { Array.new(2 + random.rand(3)) { ('a'.ord + random.rand(6)).chr }.join }
counts = words.each_with_object(Hash.new(0)) { |word, all| all[word] += 1 }
puts counts.sort_by { |word, count| [-count, word] }.first(5).inspect
puts words.grep(/\A(.).*\1\z/).to_set.size
numbers = Fiber.new { (1..).each { |n| Fiber.yield 3**n } }
puts Array.new(200) { numbers.resume }.last
File.write('words.txt', words.join("\n"))
File.chmod(0o640, 'words.txt')
puts format('%o %d', File.stat('words.txt').mode, File.foreach('words.txt').sum(&:size))
puts java.util.TreeMap.new(counts).first_key
