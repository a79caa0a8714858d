# JRuby, from its own start script: invokedynamic, its own compiler, fibers and native file calls.
#: jdks 17
#: packages jruby
#: timeout 300
#: modes tiered
#: on-request
#: home
jruby --disable-gems -Xcompile.invokedynamic=true "$CASE/words.rb"
