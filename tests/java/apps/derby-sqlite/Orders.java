import java.sql.*;

public class Orders {
    public static int digits(int value) { return Integer.toString(value).length(); }

    public static void main(String[] args) throws Exception {
        try (Connection connection = DriverManager.getConnection(args[0]); Statement statement = connection.createStatement()) {
            if (args[0].contains("sqlite")) {
                org.sqlite.Function.create(connection, "digits", new org.sqlite.Function() {
                    @Override protected void xFunc() throws SQLException { result(digits(value_int(0))); }
                });
            } else {
                statement.execute("create function digits(n int) returns int language java parameter style java external name 'Orders.digits'");
            }
            connection.setAutoCommit(false);
            statement.execute("create table orders (id int primary key, customer varchar(20), amount int)");
            PreparedStatement insert = connection.prepareStatement("insert into orders values (?, ?, ?)");
            for (int id = 0; id < 20_000; id++) {
                insert.setInt(1, id);
                insert.setString(2, "é" + id * 31 % 101);
                insert.setInt(3, id * 7919 % 10_007);
                insert.executeUpdate();
            }
            connection.commit();
            ResultSet rows = statement.executeQuery("select a.customer, sum(digits(b.amount)) from orders a join orders b on a.amount = b.id group by a.customer order by 2, 1");
            for (int row = 0; row < 4 && rows.next(); row++) System.out.println(rows.getString(1) + " " + rows.getInt(2));
            connection.rollback();
        }
    }
}
