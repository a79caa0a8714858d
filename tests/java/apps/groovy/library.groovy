import groovy.json.*
import groovy.transform.*
import groovy.xml.MarkupBuilder

trait Described { String describe() { "${getClass().simpleName} $title" } }
@Canonical class Book implements Described { String title; int year; BigDecimal price }

Integer.metaClass.squared = { -> delegate * delegate }
def random = new Random(5)
def books = (1..3000).collect { new Book("t${it.squared() % 977}", 1950 + random.nextInt(70), random.nextInt(9000) / 100) }
println books.groupBy { it.year.intdiv(10) }.collectEntries { decade, all -> [decade, all*.price.sum()] }.sort()
println new JsonSlurper().parseText(JsonOutput.toJson(books)).count { it.title ==~ /t\d\d/ }
def text = new StringWriter()
new MarkupBuilder(text).shelf { books.take(3).each { b -> book(year: b.year, b.describe()) } }
println text
println((1..20).collect { new GroovyShell().evaluate("(1..$it).inject(1G) { a, b -> a * b }") }.last())
