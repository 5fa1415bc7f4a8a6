import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.HexFormat;
import javax.tools.ToolProvider;

/** Reads paths, one a line. Prints each declaration's path, dotted name and hash, by javac's tree API. */
public class Declarations {
  static void list(String path, Tree tree, String prefix, String owner) throws Exception {
    String name;
    if (tree instanceof ClassTree type) {
      name = type.getSimpleName().toString();
      for (Tree member : type.getMembers()) list(path, member, prefix + name + ".", name);
    } else if (tree instanceof MethodTree method) {
      name = method.getName().toString().replace("<init>", owner);
    } else if (tree instanceof VariableTree field) {
      name = field.getName().toString();
    } else {
      return;
    }
    // javac prints a tree in one fixed layout, without comments.
    byte[] hash = MessageDigest.getInstance("SHA-256").digest(tree.toString().getBytes(StandardCharsets.UTF_8));
    System.out.println(path + "\t" + prefix + name + "\t" + HexFormat.of().formatHex(hash));
  }

  public static void main(String[] arguments) throws Exception {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    var paths = new String(System.in.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
    var task = (JavacTask) compiler.getTask(null, files, null, null, null, files.getJavaFileObjectsFromStrings(paths));
    for (var unit : task.parse()) {
      for (Tree type : unit.getTypeDecls()) list(unit.getSourceFile().getName(), type, "", "");
    }
  }
}
