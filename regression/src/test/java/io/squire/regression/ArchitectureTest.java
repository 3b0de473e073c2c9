package io.squire.regression;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import io.squire.fe.state.PlantedImport;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String FE = "io.squire.fe..";
    private static final String BE = "io.squire.be..";
    private static final String COMMON = "io.squire.common..";
    private static final String CLI = "io.squire.cli..";
    private static final String GRAMMAR = "io.squire.fe.sql.grammar..";
    private static final String PROTO = "io.squire.be.proto..";

    /** From the bottom up. Packages in one string are peers that know nothing of each other. */
    private static final ImmutableList<String> FE_LAYERS = ImmutableList.of(
            "error",
            "config",
            "time",
            "backend",
            "state",
            "sql",
            "result",
            "audit",
            "catalog",
            "journal",
            "job",
            "index",
            "table",
            "cluster",
            "upkeep",
            "service",
            "expr",
            "engine",
            "query",
            "schema",
            "session",
            "mysql http");

    private static final ImmutableList<String> BE_LAYERS = ImmutableList.of(
            "proto",
            "error guard",
            "storage",
            "manifest",
            "train",
            "segment",
            "text",
            "arrow",
            "lance",
            "dataset",
            "resident",
            "exec",
            "filter",
            "search",
            "check",
            "build",
            "commit",
            "table",
            "upkeep",
            "engine plan",
            "query",
            "rows",
            "write",
            "worker",
            "service");

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.squire.fe", "io.squire.be", "io.squire.common", "io.squire.cli");

    @Test
    void frontendAndBackendMeetOnlyOverThrift() {
        noClasses()
                .that()
                .resideInAnyPackage(FE, COMMON)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(BE, CLI)
                .check(PRODUCT);
        noClasses()
                .that()
                .resideInAnyPackage(BE, COMMON)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(FE, CLI)
                .check(PRODUCT);
    }

    @Test
    void importsGoDownTheLayers() {
        layered("io.squire.fe", FE_LAYERS).check(PRODUCT);
        layered("io.squire.be", BE_LAYERS).check(PRODUCT);
        SlicesRuleDefinition.slices()
                .matching("io.squire.(**)")
                .should()
                .beFreeOfCycles()
                .check(PRODUCT);
    }

    @Test
    void aBackImportIsFound() {
        JavaClasses planted = new ClassFileImporter().importClasses(PlantedImport.class);
        assertThatThrownBy(() -> layered("io.squire.fe", FE_LAYERS).check(planted))
                .hasMessageContaining("PlantedImport")
                .hasMessageContaining("MysqlServer");
    }

    /** A package that is not listed may neither import nor be imported. */
    private static ArchRule layered(String root, List<String> layers) {
        Function<JavaClass, String> layer = type -> type.getPackageName().equals(root)
                ? ""
                : Splitter.on('.')
                        .splitToList(type.getPackageName().substring(root.length() + 1))
                        .get(0);
        ToIntFunction<String> height = name -> name.isEmpty()
                ? layers.size()
                : Iterables.indexOf(
                        layers, peers -> Splitter.on(' ').splitToList(peers).contains(name));
        return ArchRuleDefinition.classes()
                .that()
                .resideInAPackage(root + "..")
                .should(new ArchCondition<JavaClass>("import only from lower layers") {
                    @Override
                    public void check(JavaClass type, ConditionEvents events) {
                        for (Dependency use : type.getDirectDependenciesFromSelf()) {
                            JavaClass used = use.getTargetClass().getBaseComponentType();
                            if (used.getName().startsWith(root + ".")
                                    && !layer.apply(used).equals(layer.apply(type))) {
                                int below = height.applyAsInt(layer.apply(used));
                                events.add(new SimpleConditionEvent(
                                        use,
                                        below >= 0 && below < height.applyAsInt(layer.apply(type)),
                                        use.getDescription()));
                            }
                        }
                    }
                });
    }

    @Test
    void noNativeCodeCanTakeAFrontendDown() {
        noClasses()
                .that()
                .resideInAnyPackage(FE, COMMON)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.lance..", "org.apache.arrow.c..", "org.apache.arrow.dataset..", "org.duckdb..")
                .check(PRODUCT);
    }

    @Test
    void onlyOnePackageOfTheReadPathKnowsLance() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        Stream.of("arrow", "resident", "exec", "filter", "search", "plan", "engine", "query")
                                .map(name -> "io.squire.be." + name)
                                .toArray(String[]::new))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.lance..")
                .check(PRODUCT);
        noClasses()
                .that()
                .doNotHaveSimpleName("LanceScan")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("org\\.lance\\.ipc\\.ScanOptions.*")
                .check(PRODUCT);
    }

    @Test
    void noStateIsStatic() {
        fields().that()
                .areStatic()
                .and()
                .areDeclaredInClassesThat()
                .resideOutsideOfPackages(GRAMMAR, PROTO)
                .and()
                .doNotHaveModifier(JavaModifier.SYNTHETIC)
                .should()
                .beFinal()
                .check(PRODUCT);
        noFields()
                .that()
                .areStatic()
                .and()
                .areDeclaredInClassesThat()
                .resideOutsideOfPackages(GRAMMAR, PROTO)
                .should()
                .haveRawType(JavaClass.Predicates.resideInAPackage("java.util.concurrent.."))
                .check(PRODUCT);
    }

    @Test
    void nodesAreGivenTheirClock() {
        noClasses()
                .that()
                .resideInAnyPackage(FE, BE, COMMON)
                .and()
                .haveSimpleNameNotEndingWith("Main")
                .should()
                .accessTargetWhere(
                        DescribedPredicate.describe("the time of day is read", ArchitectureTest::readsTimeOfDay))
                .check(PRODUCT);
    }

    private static boolean readsTimeOfDay(JavaAccess<?> access) {
        return access.getTarget()
                .getFullName()
                .matches(
                        "java\\.lang\\.System\\.currentTimeMillis\\(\\)|java\\.time\\.\\w+\\.(now\\(\\)|system(UTC|DefaultZone)\\(\\))|java\\.time\\.(Clock|InstantSource)\\.system\\(.*");
    }
}
