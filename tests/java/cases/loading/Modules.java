package loading;

import static support.Show.*;

import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Forge;

public class Modules implements Opcodes {
    static ModuleFinder finderOf(ModuleDescriptor descriptor) {
        ModuleReference reference = new ModuleReference(descriptor, null) {
            @Override public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
        return new ModuleFinder() {
            @Override public Optional<ModuleReference> find(String name) { return Optional.of(reference).filter(any -> name.equals(descriptor.name())); }
            @Override public Set<ModuleReference> findAll() { return Set.of(reference); }
        };
    }

    public static void main(String[] args) throws Exception {
        for (Class<?> type : List.of(int.class, String[].class, java.sql.Date.class, Modules.class)) print(type.getName(), type.getModule().getName());
        kind("closed to reflection", () -> String.class.getDeclaredField("value").setAccessible(true));
        print("services", ServiceLoader.load(java.util.spi.ToolProvider.class).stream().anyMatch(tool -> tool.get().name().equals("jar")));

        Forge forge = new Forge()
            .add(ACC_PUBLIC, "api/Open", Forge.OBJECT, type -> Forge.method(type, ACC_PUBLIC | ACC_STATIC, "useSql", "()Ljava/lang/Object;", code -> {
                Forge.construct(code, "java/sql/SQLException");
                code.visitInsn(ARETURN);
            }))
            .add(ACC_PUBLIC, "impl/Closed", Forge.OBJECT, type -> {});
        ModuleDescriptor descriptor = ModuleDescriptor.newModule("sample").exports("api").packages(Set.of("impl")).build();
        var configuration = ModuleLayer.boot().configuration().resolve(finderOf(descriptor), ModuleFinder.of(), Set.of("sample"));
        var controller = ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), name -> forge);
        Module module = forge.loadClass("impl.Closed").getModule();
        print("module", module);
        kind("exported", () -> forge.evaluate(V17, code -> Forge.construct(code, "api/Open")));
        kind("not exported", () -> forge.evaluate(V17, code -> Forge.construct(code, "impl/Closed")));
        controller.addExports(module, "impl", forge.getUnnamedModule());
        kind("exported later", () -> forge.evaluate(V17, code -> Forge.construct(code, "impl/Closed")));
        kind("not read", () -> forge.loadClass("api.Open").getMethod("useSql").invoke(null));
    }
}
