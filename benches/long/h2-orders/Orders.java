import helpers.Rounds;
import java.sql.*;
import java.util.Random;

public class Orders {
    public static void main(String[] args) throws Exception {
        try (Connection db = DriverManager.getConnection("jdbc:h2:./orders"); Statement sql = db.createStatement()) {
            sql.execute("create table customer(id int primary key, name varchar(40), region int, spent bigint)");
            sql.execute("insert into customer select x, 'customer ' || x, mod(x, 12), 0 from system_range(0, 4999)");
            sql.execute("create table orders(id int primary key, customer int references customer, cents bigint, note varchar(60))");
            db.setAutoCommit(false);
            Rounds.time(24, round -> round(db, new Random(round)));
        }
    }

    static long round(Connection db, Random random) throws SQLException {
        long sum = 0;
        try (PreparedStatement insert = db.prepareStatement("insert into orders values(?, ?, ?, ?)");
             PreparedStatement charge = db.prepareStatement("update customer set spent = spent + ? where id = ?");
             PreparedStatement history = db.prepareStatement("select count(*), max(cents) from orders where customer = ?");
             Statement sql = db.createStatement()) {
            for (int id = 0; id < 12_000; id++) {
                int customer = random.nextInt(5000), cents = random.nextInt(100_000);
                bind(insert, id, customer, cents, Long.toString(random.nextLong(), 36)).execute();
                bind(charge, cents, customer).execute();
                sum += digest(bind(history, customer).executeQuery());
                if (id % 20 == 0) db.commit();
            }
            sum += digest(sql.executeQuery("select region, count(*), sum(cents), min(note) from orders o"
                    + " join customer c on c.id = o.customer where note like '%a%' group by region order by 1"));
            sql.execute("delete from orders");
            db.commit();
        }
        return sum;
    }

    static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
        return statement;
    }

    static long digest(ResultSet rows) throws SQLException {
        long sum = 0;
        try (rows) {
            for (int columns = rows.getMetaData().getColumnCount(); rows.next(); ) {
                for (int i = 1; i <= columns; i++) sum = sum * 31 + rows.getString(i).hashCode();
            }
        }
        return sum;
    }
}
