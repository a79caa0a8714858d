# Rhino compiles JavaScript to classes at run time (hundreds of them, each in a loader of its own) and calls into Java.
#: jdks 17
#: packages librhino-java
#: timeout 300
#: modes tiered
$VM -cp /usr/share/java/js.jar org.mozilla.javascript.tools.shell.Main -version 200 -opt 9 "$CASE/sheet.js"
