import helpers.Rounds;
import org.mozilla.javascript.*;

public class Scripts {
    static final String SOURCE = """
        function Account(name) { this.name = name; this.entries = []; }
        Account.prototype.balance = function () { return this.entries.reduce((sum, entry) => sum + entry.cents, 0); };
        function round(seed) {
            var accounts = {}, next = () => seed = (seed * 1103 + 12345) % 1000003;
            for (var i = 0; i < 20000; i++) {
                var name = 'account-' + next() % 500;
                (accounts[name] = accounts[name] || new Account(name)).entries.push({cents: next() % 9000 - 4000, note: 'entry ' + i});
            }
            var ranked = Object.keys(accounts).map(name => accounts[name]).sort((a, b) => a.balance() - b.balance());
            var text = JSON.stringify(ranked), notes = 0;
            JSON.parse(text).forEach(account => account.entries.forEach(entry => { if (/[1-3]7$/.test(entry.note)) notes++; }));
            return text.length * 1000 + notes + ranked[0].balance();
        }
        """;

    public static void main(String[] args) throws Exception {
        try (Context context = Context.enter()) {
            context.setOptimizationLevel(-1);
            context.setLanguageVersion(Context.VERSION_ES6);
            Scriptable scope = context.initStandardObjects();
            context.evaluateString(scope, SOURCE, "ledger.js", 1, null);
            Function round = (Function) scope.get("round", scope);
            Rounds.time(8, seed -> ((Number) round.call(context, scope, scope, new Object[] {seed})).longValue());
        }
    }
}
