object Calculator {
  sealed trait Term
  case class Number(value: BigInt) extends Term
  case class Name(name: String) extends Term
  case class Apply(operator: Char, left: Term, right: Term) extends Term

  def evaluate(term: Term)(implicit names: Map[String, BigInt]): BigInt = term match {
    case Number(value) => value
    case Name(name) => names(name)
    case Apply('+', left, right) => evaluate(left) + evaluate(right)
    case Apply(_, left, right) => evaluate(left) * evaluate(right) % 1000003
  }

  def grow(depth: Int, random: scala.util.Random): Term =
    if (depth == 0) { if (random.nextBoolean()) Name("x") else Number(random.nextInt(9)) }
    else Apply("+*".charAt(random.nextInt(2)), grow(depth - 1, random), grow(depth - 1, random))

  def main(arguments: Array[String]): Unit = {
    val term = grow(13, new scala.util.Random(3))
    val values = for (x <- 1 to 40) yield evaluate(term)(Map("x" -> BigInt(x)))
    println(values.groupBy(_ % 3).mapValues(_.sum).toList.sorted)
  }
}
